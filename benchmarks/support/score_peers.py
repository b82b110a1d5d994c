"""A command for the peers that have none. Its arguments are a peer's name, the language and the files."""

import gzip
import json
import re
import sys
from pathlib import Path


def bleuscore(language: str, references: list[str], responses: list[str]) -> dict[str, float]:
    """It has only the `13a` tokeniser, so Chinese is spaced out for it first."""
    import bleuscore

    if language == "zh":
        references, responses = ([" ".join(line) for line in lines] for lines in (references, responses))
    result = bleuscore.compute([[line] for line in references], responses, ref_len_method="closest")
    return {"bleu": 100 * result["bleu"]}


def numpy_loop(language: str, references: list[str], responses: list[str], path: str) -> dict[str, float]:
    """The three embedding metrics as one would write them, pair by pair."""
    import numpy as np

    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        vectors = {
            word: np.array(row, np.float32) for word, *row in (line.rstrip().split(" ") for line in file)
        }
    if language == "zh":
        from rjieba import cut
    else:
        cut = re.compile(r"\w+(?:['-]\w+)*|\S").findall

    def cosine(a: np.ndarray, b: np.ndarray) -> float:
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))

    def extrema(rows: np.ndarray) -> np.ndarray:
        highest, lowest = rows.max(axis=0), rows.min(axis=0)
        return np.where(highest >= -lowest, highest, lowest)

    scores = []
    for pair in zip(responses, references, strict=True):
        a, b = (np.array([vectors[word] for word in cut(text.lower()) if word in vectors]) for text in pair)
        if len(a) and len(b):
            cosines = (a / np.linalg.norm(a, axis=1)[:, None]) @ (b / np.linalg.norm(b, axis=1)[:, None]).T
            greedy = (cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2
            scores.append((cosine(a.mean(axis=0), b.mean(axis=0)), greedy, cosine(extrema(a), extrema(b))))
        elif len(b):
            scores.append((0, 0, 0))
    return dict(zip(("average", "greedy", "extrema"), np.mean(scores, axis=0).tolist(), strict=True))


if __name__ == "__main__":
    name, language, references, responses, *more = sys.argv[1:]
    lines = [Path(path).read_text("utf-8").split("\n")[:-1] for path in (references, responses)]
    print(json.dumps(globals()[name](language, *lines, *more)))
