"""The nearest of many posts, by the cosine of tf-idf vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from evalsite.language import Language
from metrics.tokens import fold, words

_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class PostIndex:
    language: Language
    terms: NDArray[np.int64]
    """Sorted."""
    idf: NDArray[np.float32]
    weights: csr_array
    """(terms, posts); each column has length 1."""

    @classmethod
    def of(cls, posts: Sequence[str], language: Language) -> "PostIndex":
        rows, keys = _terms(posts, language)
        terms, columns = np.unique(keys, return_inverse=True)
        counts = _counts(rows, columns, (len(posts), len(terms)))
        frequency = np.bincount(counts.indices, minlength=len(terms))
        idf = (np.log((1 + len(posts)) / (1 + frequency)) + 1).astype(np.float32)
        return cls(language, terms, idf, _weighted(counts, idf).T.tocsr())

    def similarities(self, posts: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """For each post, its cosine with every indexed one."""
        rows, keys = _terms(posts, self.language)
        known = np.isin(keys, self.terms)
        counts = _counts(rows[known], np.searchsorted(self.terms, keys[known]), (len(posts), len(self.terms)))
        queries = _weighted(counts, self.idf)
        step = max(1, _CELLS_AT_ONCE // self.weights.shape[1])
        for start in range(0, len(posts), step):
            yield from (queries[start : start + step] @ self.weights).toarray()

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self.weights, name) for name in ("data", "indices", "indptr")}
        save_file({"terms": self.terms, "idf": self.idf, **arrays}, path)

    @classmethod
    def load(cls, path: Path, language: Language, posts: int) -> "PostIndex":
        stored = load_file(path)
        arrays = (stored["data"], stored["indices"], stored["indptr"])
        return cls(language, stored["terms"], stored["idf"], csr_array(arrays, (len(stored["terms"]), posts)))


def _terms(texts: Sequence[str], language: Language) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The text and the key of each occurrence of a term."""
    if language == "en":
        tokens = words(texts, language)
        return tokens.rows(), np.array([crc32(word.encode()) for word in tokens.vocabulary], np.int64)[
            tokens.ids
        ]
    # Characters and their pairs need no segmenter, and match whether or not a text came segmented.
    unspaced = ["".join(fold(text).split()) for text in texts]
    characters = np.frombuffer("".join(unspaced).encode("utf-32-le"), np.uint32).astype(np.int64)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, unspaced)))
    within = rows[1:] == rows[:-1]
    pairs = (characters[:-1] + 1) << 21 | characters[1:]
    return np.concatenate((rows, rows[1:][within])), np.concatenate((characters, pairs[within]))


def _counts(rows: NDArray[np.int32], columns: NDArray[np.intp], shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns.astype(np.int32))), shape)


def _weighted(counts: csr_array, idf: NDArray[np.float32]) -> csr_array:
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
    return counts
