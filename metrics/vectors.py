"""Word vectors: read from a GloVe, word2vec or fastText file, or trained on a corpus."""

import codecs
import gzip
import hashlib
import json
import math
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from io import BufferedIOBase, BufferedReader
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalsite.errors import UserError
from evalsite.progress import report
from metrics.tokens import fold

_FORMAT = 1
_LONGEST_LINE = 1 << 20
_TRAINING_TOKENS = 10_000_000
"""A small corpus is read more often, until about this many tokens have been seen."""

Row = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Vectors:
    words: list[str]
    matrix: NDArray[np.float32]
    """(words, dimensions)"""
    signature: str

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @property
    def dimensions(self) -> int:
        return self.matrix.shape[1]

    def rows(self, words: Iterable[str]) -> NDArray[np.int64]:
        """Each word's row in the matrix, or -1 for an unknown word."""
        return np.array([self.index.get(word, -1) for word in words], np.int64)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "vectors.npy", self.matrix, allow_pickle=False)
        described = {"format": _FORMAT, "signature": self.signature, "words": self.words}
        (folder / "vectors.json").write_text(json.dumps(described), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Vectors":
        described = json.loads((folder / "vectors.json").read_text("utf-8"))
        if described["format"] != _FORMAT:
            raise UserError("These vectors were stored by a newer evalsite; upgrade, or train them again.")
        return cls(described["words"], np.load(folder / "vectors.npy"), described["signature"])


def train_vectors(
    sentences: Sequence[Sequence[str]], dimensions: int = 100, seed: int = 0, deadline: float = math.inf
) -> Vectors:
    """Word2vec, on one thread so that a seed always gives the same vectors.

    It stops after the epoch in which `time.monotonic()` passes the deadline.
    """
    from gensim.models import Word2Vec

    tokens = sum(map(len, sentences))
    if not tokens:
        raise UserError("There are no words to train vectors on; import some text first.")
    model = Word2Vec(vector_size=dimensions, min_count=2 if tokens > 10_000 else 1, seed=seed, workers=1)
    model.build_vocab(sentences)
    epochs = min(max(_TRAINING_TOKENS // tokens, 2), 20)
    rates = np.linspace(0.05, 0.0001, epochs + 1)
    for epoch in range(epochs):
        report("Training word vectors", epoch / epochs)
        model.train(
            sentences,
            total_examples=len(sentences),
            epochs=1,
            start_alpha=rates[epoch],
            end_alpha=rates[epoch + 1],
        )
        if time.monotonic() > deadline:
            break
    digest = hashlib.sha256(model.wv.vectors.tobytes()).hexdigest()[:8]
    return Vectors(list(model.wv.index_to_key), model.wv.vectors, f"word2vec,{dimensions}d,{digest}")


def vectors_from(entries: Iterable[tuple[str, ArrayLike]]) -> Vectors:
    """From words and their vectors in memory."""
    try:
        rows = folded_rows(((word, np.asarray(row, np.float32)) for word, row in entries), None)
        matrix = np.stack(list(rows.values()))
    except (ValueError, TypeError, AttributeError):
        matrix = np.empty(0, np.float32)
    if matrix.ndim != 2 or not np.isfinite(matrix).all():
        raise UserError("Give each word a vector of finite numbers, all of one length.")
    digest = hashlib.sha256(repr(list(rows)).encode() + matrix.tobytes()).hexdigest()[:8]
    return Vectors(list(rows), matrix, f"given,{matrix.shape[1]}d,{digest}")


def load_vectors(path: Path, wanted: Collection[str] | None = None) -> Vectors:
    """Text with or without a header, or word2vec binary; gzipped or not.

    Words are lower-cased, and a lower-case entry wins over a capitalised one. gensim reads the binary format.
    It must parse every line of a text file, which takes twenty times as long as parsing the `wanted` words.
    """
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:8]
        with BufferedReader(gzip.open(path), _LONGEST_LINE) if zipped else path.open("rb") as stream:
            dimensions, rows = _read(stream, path, wanted)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise UserError(f"{path.name} cannot be read ({cause}); give a whole file of word vectors.") from None
    matrix = np.array(list(rows.values()), np.float32).reshape(len(rows), dimensions)
    if not np.isfinite(matrix).all():
        raise UserError(f"{path.name} holds values that are not finite; give vectors without nan or inf.")
    return Vectors(list(rows), matrix, f"{path.name},{dimensions}d,{digest}")


def _read(stream: BufferedIOBase, path: Path, wanted: Collection[str] | None) -> tuple[int, dict[str, Row]]:
    numbered = enumerate(iter(partial(stream.readline, _LONGEST_LINE), b""), 1)
    lines = ((number, line) for number, line in numbered if not line.isspace())
    number, line = next(lines, (1, b""))
    line = line.removeprefix(codecs.BOM_UTF8)
    header = line.split()
    if len(header) == 2 and all(field.isdigit() for field in header):
        dimensions = int(header[1])
        number, line = next(lines, (2, b""))
        if not _numbers(line.split()[1:]):
            return dimensions, folded_rows(_binary_entries(path), wanted)
    elif not (dimensions := _numbers(header[1:])):
        raise _not_vectors(path)
    entries = _text_entries(chain([(number, line)], lines), path, dimensions, wanted)
    return dimensions, folded_rows(entries, wanted)


def _numbers(fields: list[bytes]) -> int:
    """How many fields there are, if all are numbers."""
    try:
        return len([float(field) for field in fields])
    except ValueError:
        return 0


def _text_entries(
    lines: Iterable[tuple[int, bytes]], path: Path, dimensions: int, wanted: Collection[str] | None
) -> Iterator[tuple[str, Row]]:
    for number, line in lines:
        word = line.split(None, 1)[0].decode(errors="replace")
        if wanted is not None and fold(word) not in wanted:
            continue
        fields = line.split()[1:]
        if len(fields) > dimensions and not _numbers(fields):
            continue  # GloVe has a few entries with spaces in them, which no token can match.
        try:
            yield word, np.array(fields, np.float32).reshape(dimensions)
        except ValueError:
            raise UserError(
                f"{path.name}, line {number}: expected a word and {dimensions} numbers; mend or remove it."
            ) from None


def _binary_entries(path: Path) -> Iterator[tuple[str, Row]]:
    from gensim.models import KeyedVectors

    try:
        loaded = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=True, unicode_errors="replace")
    except (ValueError, MemoryError):
        raise _not_vectors(path) from None
    return ((word, row) for word, row in zip(loaded.index_to_key, loaded.vectors, strict=True) if word)


def folded_rows(entries: Iterable[tuple[str, Row]], wanted: Collection[str] | None) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    exact: set[str] = set()
    for word, row in entries:
        folded = fold(word)
        if (wanted is not None and folded not in wanted) or folded in exact:
            continue
        if folded == word:
            exact.add(word)
        if folded == word or folded not in rows:
            rows[folded] = row
    return rows


def _not_vectors(path: Path) -> UserError:
    return UserError(
        f"{path.name} does not hold word vectors; give UTF-8 text with a word and its numbers on each line "
        "(GloVe, word2vec, fastText .vec) or word2vec binary."
    )
