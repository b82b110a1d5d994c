"""Whole `score` and `agree` commands, start-up included, beside their peers."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from benchmarks import score_inputs as inputs
from evalsite.language import LANGUAGE_NAMES, Language
from evalsite.tables.writing import delimited_bytes

PAIRS = 221_798
"""The test set of Song et al. 2019."""
_PEAK_MEMORY = (
    "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr); sys.exit(code)"
)
"""A child starts with its parent's peak, so a small process stands between."""

Row = tuple[str, str, str, str, str]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"

    def value(self, metric: str) -> float:
        return json.loads(self.output)["systems"]["a"][metric]["value"]


def run(module: str, *arguments: object) -> Run:
    command = [sys.executable, "-S", "-c", _PEAK_MEMORY, sys.executable, "-m", module, *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Run(time.perf_counter() - start, int(done.stderr.split()[-1]) / unit, done.stdout)


def score(files: list[Path], *options: object) -> Run:
    return run("evalsite", "score", "--reference", *files, "--format", "json", *options)


def against(work: str, ours: Run, name: str, peer: Run, target: str) -> Row:
    return work, str(ours), f"{name} {peer}", f"{peer.seconds / ours.seconds:.1f}x", target


def bleu_rows(language: Language, files: list[Path], tenth: list[Path], in_full: bool) -> Iterator[Row]:
    name, tokeniser = LANGUAGE_NAMES[language], ("--tokenize", "zh" if language == "zh" else "13a")
    ours = score(files[:2], "--metrics", "bleu", "--resamples", 0)
    peer = run("sacrebleu", files[0], "-i", files[1], *tokeniser, "--score-only", "--width", 8)
    assert abs(float(peer.output) - ours.value("bleu")) < 1e-7, "BLEU differs from sacrebleu's"
    yield against(f"BLEU, {name}", ours, "sacrebleu", peer, "10x")
    yield against(
        f"BLEU, {name}",
        ours,
        "bleuscore",
        run("benchmarks.score_peers", "bleuscore", language, *files[:2]),
        "2x",
    )

    reference, *systems = files if in_full else tenth
    peer = run("sacrebleu", reference, "-i", *systems, *tokeniser, "--paired-bs", "--paired-bs-n", 1_000)
    if not in_full:
        start = run("sacrebleu", "--version")
        peer = Run(10 * peer.seconds - 9 * start.seconds, 10 * peer.megabytes - 9 * start.megabytes, "")
    label = "sacrebleu" if in_full else "sacrebleu, extrapolated from a tenth,"
    ours = score(files, "--metrics", "bleu", "--resamples", 1_000)
    yield against(f"Paired bootstrap, {name}", ours, label, peer, "15x, within 1 GB")


def language_rows(
    language: Language, sentences: list[str], vectors: Path | None, folder: Path, options: argparse.Namespace
) -> Iterator[Row]:
    name, parts = LANGUAGE_NAMES[language], inputs.halves(sentences, language)
    files, tenth = (
        inputs.write_lines(folder / f"{language}-{count}", inputs.spliced(parts, count))
        for count in (options.pairs, options.pairs // 10)
    )
    vectors = vectors or inputs.write_random_vectors(folder / f"{language}.vec", sentences, language)
    yield from bleu_rows(language, files, tenth, options.in_full)

    ours = score(files[:2], "--metrics", "embedding", "--vectors", vectors, "--resamples", 0)
    peer = run("benchmarks.score_peers", "numpy_loop", language, *files[:2], vectors)
    assert abs(json.loads(peer.output)["greedy"] - ours.value("embedding_greedy")) < 0.01, (
        "the loop disagrees"
    )
    yield against(f"Embedding metrics, {name}", ours, "numpy loop", peer, "5x")

    references, responses, posts = inputs.spliced(parts, 200)
    rows = [(posts[row // 2], references[row // 2], responses[row], "ab"[row % 2]) for row in range(200)]
    (small := folder / "small.csv").write_bytes(
        delimited_bytes([("post", "reference", "response", "system"), *rows])
    )
    yield f"`score` on 200 rows, {name}", str(run("evalsite", "score", small)), "", "", "1 s"

    few, many = (score(each, "--vectors", vectors) for each in (tenth, files))
    growth = f"{many.seconds / few.seconds:.1f}x time, {many.megabytes / few.megabytes:.1f}x memory"
    yield f"Every metric, two systems, {name}", str(many), f"a tenth of the rows {few}", growth, "at most 12x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--dailydialog", type=Path, help="A folder with its train.zip; ChitChat is always used."
    )
    parser.add_argument("--cped", type=Path, help="A folder with its CSV files, for the Chinese rows.")
    parser.add_argument("--vectors", type=Path, help="English word vectors. By default, random ones.")
    parser.add_argument("--pairs", type=int, default=PAIRS)
    parser.add_argument(
        "--in-full", action="store_true", help="Run sacrebleu's bootstrap on all pairs (12 GB)."
    )
    options = parser.parse_args()
    from benchmarks import agreement

    print(
        f"{options.pairs:,} pairs on {os.cpu_count()} cores\n\n| Work | evalsite | Peer | Ratio | Target "
        "|\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parts = [
            language_rows(
                "en", inputs.english_sentences(options.dailydialog), options.vectors, folder, options
            )
        ]
        if options.cped:
            parts.append(language_rows("zh", inputs.chinese_sentences(options.cped), None, folder, options))
        for row in chain.from_iterable(parts):
            print("|", " | ".join(row), "|", flush=True)
        for row in agreement.rows(folder):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
