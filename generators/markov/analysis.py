"""From text to a stream of morphemes with their roles."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from signal import SIG_IGN, SIGINT, signal
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalsite import progress
from generators.markov.grammar import BOUNDARY, Morpheme, roles_of
from metrics.japanese import corpus_sentences, new_tokenizer, post_sentences

_BOUNDARY_BYTES = bytes(4)
_CHUNK = 25_000

_Stream = tuple[list[Morpheme], NDArray[np.int32], NDArray[np.int32]]


@dataclass(frozen=True)
class Analysis:
    vocabulary: list[Morpheme]
    ids: NDArray[np.int32]
    """Every sentence in order, with a boundary (0) before, between and after them."""
    roles: NDArray[np.uint16]
    turns: NDArray[np.int32]
    """The position of the boundary that opens each utterance, then that of the last boundary."""


class _PackedSentences(dict[str, bytes]):
    """Each sentence's ids and closing boundary. It goes through Sudachi once, however often it occurs."""

    def __init__(self) -> None:
        self.tokenizer = new_tokenizer()
        self.morphemes = self.tokenizer.tokenize("")
        self.vocabulary = [BOUNDARY]
        self.numbers: dict[tuple[str, int], int] = {}

    def __missing__(self, sentence: str) -> bytes:
        known = self.numbers.get
        morphemes = self.tokenizer.tokenize(sentence.rstrip(), out=self.morphemes)
        ids = array("i", [known((m.raw_surface(), m.part_of_speech_id())) or self._add(m) for m in morphemes])
        packed = self[sentence] = ids.tobytes() + _BOUNDARY_BYTES
        return packed

    def _add(self, morpheme: Any) -> int:
        surface, number = morpheme.raw_surface(), len(self.vocabulary)
        self.numbers[surface, morpheme.part_of_speech_id()] = number
        self.vocabulary.append(
            Morpheme(surface, morpheme.normalized_form(), ",".join(morpheme.part_of_speech()))
        )
        return number


def analyse_post(text: str) -> Analysis:
    return _with_roles(*_stream([text], post_sentences))


def analyse_corpus(utterances: Sequence[str], workers: int = 1, deadline: float | None = None) -> Analysis:
    """The result is the same for any number of processes. Reading stops at `deadline`, a `monotonic` time."""
    chunks = [utterances[start : start + _CHUNK] for start in range(0, len(utterances), _CHUNK)]
    vocabulary, numbers = list[Morpheme](), dict[tuple[str, str], int]()
    ids, turns, length = [np.zeros(1, np.int32)], [np.zeros(1, np.int32)], 0
    with _mapper(min(workers, len(chunks))) as mapped:
        for types, own_ids, own_turns in mapped(partial(_stream, sentences_of=corpus_sentences), chunks):
            for morpheme in types:
                if numbers.setdefault((morpheme.surface, morpheme.pos), len(vocabulary)) == len(vocabulary):
                    vocabulary.append(morpheme)
            shared = np.array([numbers[morpheme.surface, morpheme.pos] for morpheme in types], np.int32)
            ids.append(shared[own_ids[1:]])
            turns.append(own_turns[1:] + length)
            length += len(own_ids) - 1
            progress.report("Analysing", (len(ids) - 1) / len(chunks))
            if deadline and monotonic() > deadline:
                break
    return _with_roles(vocabulary or [BOUNDARY], np.concatenate(ids), np.concatenate(turns))


@contextmanager
def _mapper(workers: int) -> Iterator[Callable[..., Iterator[_Stream]]]:
    if workers < 2:
        yield map
    else:
        with get_context("spawn").Pool(workers, signal, (SIGINT, SIG_IGN)) as pool:
            yield pool.imap


def _stream(utterances: Iterable[str], sentences_of: Callable[[str], list[str]]) -> _Stream:
    packed, stream, turns = _PackedSentences(), bytearray(_BOUNDARY_BYTES), array("i", [0])
    for utterance in utterances:
        for sentence in sentences_of(utterance):
            stream += packed[sentence]
        turns.append(len(stream) // 4 - 1)
    return packed.vocabulary, np.frombuffer(stream, np.int32), np.frombuffer(turns, np.int32)


def _with_roles(vocabulary: list[Morpheme], ids: NDArray[np.int32], turns: NDArray[np.int32]) -> Analysis:
    return Analysis(vocabulary, ids, roles_of(vocabulary, ids), turns)
