"""The last fall-backs, for a post without a topic: whole short sentences of the corpus."""

from collections.abc import Iterator

import numpy as np

from generators.markov.corpus import Corpus, Positions
from generators.markov.fragments import LONGEST, aptness, drawn
from generators.markov.grammar import CONTENT, Role
from generators.markov.post import Post

_TRIES = 16
_PHRASES = 3
_PER_CONTENT_WORD = 0.15
_SAMPLED_DIALOGUES = 400


def answers(post: Post, rng: np.random.Generator) -> Iterator[list[str]]:
    """What followed utterances like the post. Those with few content words fit most posts."""
    corpus = post.corpus
    positions = corpus.occurrences(post.phrases()[:_PHRASES])
    turns = np.unique(corpus.turn_of(positions + (corpus.ids[positions] == 0))) + 1
    sentences = _FirstSentences(corpus, turns)
    return sentences.drawn(
        aptness(post, sentences.starts) * _PER_CONTENT_WORD ** sentences.count(CONTENT), rng
    )


def openers(corpus: Corpus, rng: np.random.Generator) -> Iterator[list[str]]:
    """Questions about something, from just after the greetings of a dialogue; failing that, any sentence."""
    firsts = np.flatnonzero(corpus.spoken & ~np.roll(corpus.spoken, 1))
    later = rng.choice(firsts, _SAMPLED_DIALOGUES) + rng.integers(2, 4, _SAMPLED_DIALOGUES)
    sentences = _FirstSentences(corpus, np.union1d(later[later < len(corpus.spoken)], firsts[:_TRIES]))
    asks = (sentences.count(Role.QUESTION) > 0) & (sentences.count(Role.NOUN) > 1)
    return sentences.drawn(np.where(asks & (sentences.count(Role.NOMINATIVE) > 0), 1, 1e-4), rng)


class _FirstSentences:
    def __init__(self, corpus: Corpus, turns: Positions) -> None:
        self.corpus = corpus
        starts = corpus.turns[turns[corpus.spoken[turns]]].astype(np.intp) + 1
        places = corpus.window(starts, LONGEST)
        inside = ~np.logical_or.accumulate(corpus.ids[places] == 0, axis=1)
        unfinished = corpus.roles[starts + inside.sum(axis=1) - 1] & Role.CLAUSE_END > 0
        whole = ~inside[:, -1] & ~unfinished
        self.starts, self.places, self.inside = starts[whole], places[whole], inside[whole]

    def count(self, roles: int) -> np.ndarray:
        return (self.inside & (self.corpus.roles[self.places] & roles > 0)).sum(axis=1)

    def drawn(self, weights: np.ndarray, rng: np.random.Generator) -> Iterator[list[str]]:
        for row in drawn(weights, rng)[:_TRIES]:
            yield self.corpus.surfaces(self.places[row][self.inside[row]])
