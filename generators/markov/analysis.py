"""From text to a stream of morphemes with their roles."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generators.markov.grammar import BOUNDARY, Morpheme, roles_of
from metrics.japanese import new_tokenizer

_BOUNDARY_BYTES = bytes(4)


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


def analyse(utterances: Iterable[str], sentences_of: Callable[[str], list[str]]) -> Analysis:
    packed, stream, turns = _PackedSentences(), bytearray(_BOUNDARY_BYTES), array("i", [0])
    for utterance in utterances:
        for sentence in sentences_of(utterance):
            stream += packed[sentence]
        turns.append(len(stream) // 4 - 1)
    ids = np.frombuffer(stream, np.int32)
    return Analysis(packed.vocabulary, ids, roles_of(packed.vocabulary, ids), np.frombuffer(turns, np.int32))
