"""Corpus BLEU (Papineni et al. 2002), equal to sacrebleu's with its defaults."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
import sacrebleu
from numpy.typing import NDArray

from evalsite import progress
from evalsite.wording import listed
from metrics.automatic.bleu_tokens import TOKENISERS, tokeniser
from metrics.automatic.measurement import Instruments, Measured, Measurement
from metrics.automatic.sample import Sample
from metrics.resampling import Floats
from metrics.tokens import Tokens

ORDERS = {"bleu": 4, "bleu_1": 1, "bleu_2": 2, "bleu_3": 3}
_MATCHES, _TOTALS = 2, 6
"""Statistics are the response's length, the closest reference's, four counts of matches and four totals."""
_BLOCK = 2_000


def measure(sample: Sample, wanted: Collection[str], instruments: Instruments) -> Measured:
    name = TOKENISERS[sample.language]
    statistics, present = _statistics(sample, name), sample.has_reference
    counts = set(present.sum(axis=0).tolist()) - {0}
    signature = (
        f"nrefs:{'var' if len(counts) > 1 else max(counts)}|case:mixed|eff:no|tok:{name}|smooth:exp"
        f"|version:{sacrebleu.__version__}"
    )
    sums = {system: each.sum(axis=0, dtype=np.int64).tolist() for system, each in statistics.items()}
    measured = Measured(methods=[f"BLEU is sacrebleu's corpus BLEU ({signature})."])
    for metric in wanted:
        order = ORDERS[metric]
        measured.metrics[metric] = Measurement(
            statistics,
            int(present.any(axis=0).sum()),
            signature,
            formula=partial(bleu_of, order=order),
            response_formula=partial(_sentence_bleu, order=order),
            values={system: _sacrebleu_score(each, order) for system, each in sums.items()},
        )
    if "bleu" in wanted and (short := [system for system, each in sums.items() if not each[-1]]):
        measured.warnings.append(
            f"BLEU is 0 for {listed(short)}: all responses are shorter than four words, so there are no "
            "4-grams to match. BLEU-1 and BLEU-2 suit short responses better."
        )
    return measured


def bleu_of(sums: Floats, order: int = 4, *, effective_order: bool = False) -> Floats:
    """sacrebleu's `compute_bleu` with exponential smoothing, for many rows of sums at once."""
    matches, totals = sums[..., _MATCHES : _MATCHES + order], sums[..., _TOTALS : _TOTALS + order]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    orders = (totals > 0).sum(axis=-1)
    logs = np.where(totals > 0, np.log(smoothed / np.maximum(totals, 1)), 0).sum(axis=-1)
    brevity = np.minimum(1 - sums[..., 1] / np.maximum(sums[..., 0], 1), 0)
    positive = (matches[..., 0] > 0) & (effective_order | (orders == order))
    return np.where(positive, 100 * np.exp(brevity + logs / np.maximum(orders, 1)), 0.0)


def _sentence_bleu(statistics: Floats, order: int) -> Floats:
    return np.where(statistics.any(axis=-1), bleu_of(statistics, order, effective_order=True), np.nan)


def _sacrebleu_score(sums: list[int], order: int) -> float:
    matches, totals = sums[_MATCHES : _MATCHES + order], sums[_TOTALS : _TOTALS + order]
    score = sacrebleu.BLEU.compute_bleu(matches, totals, sums[0], sums[1], "exp", max_ngram_order=order).score
    return min(score, 100.0)


def _statistics(sample: Sample, name: str) -> dict[str, NDArray[np.int32]]:
    """In blocks, which keeps the sorting inside the processor's cache."""
    tokens = tokeniser(name)
    statistics = {system: np.zeros((10, len(sample)), np.int32).T for system in sample.systems}
    for start in range(0, len(sample), _BLOCK):
        progress.report("BLEU", start / len(sample))
        block = slice(start, start + _BLOCK)
        references, present = (
            [tokens(column[block]) for column in sample.references],
            sample.has_reference[:, block],
        )
        for system, texts in sample.systems.items():
            response = tokens(texts[block])
            lengths = response.lengths
            totals = [np.maximum(lengths - shorter, 0) for shorter in range(4)]
            closest = _closest_length(lengths, references, present)
            rows = np.stack([lengths, closest, *_matches(response, references), *totals])
            statistics[system][block] = (rows * present.any(axis=0)).T
    return statistics


def _closest_length(lengths: np.ndarray, references: Sequence[Tokens], present: np.ndarray) -> np.ndarray:
    """The shorter reference wins a tie."""
    candidates = np.array([reference.lengths for reference in references])
    distances = np.where(present, np.abs(candidates - lengths + 0.25), np.inf)
    return candidates[distances.argmin(axis=0), np.arange(len(lengths))]


def _matches(response: Tokens, references: Sequence[Tokens]) -> np.ndarray:
    """(4, responses): clipped n-gram matches. Only an n-gram that both sides have is extended to n + 1."""
    streams, count = [response, *references], len(response)
    ids = np.concatenate([stream.ids for stream in streams])
    rows = np.concatenate([stream.rows() for stream in streams])
    sources = np.repeat(np.arange(len(streams)), [len(stream.ids) for stream in streams])
    texts = sources * count + rows
    matches, span = np.zeros((4, count), np.int64), int(ids.max(initial=0)) + 1
    places, prefixes = np.arange(len(ids)), rows.astype(np.int64)
    for order in range(4):
        if not len(places):
            break
        grams, firsts = _numbered(prefixes * span + ids[places + order])
        seen = np.bincount(sources[places] * len(firsts) + grams, minlength=len(streams) * len(firsts))
        own, *others = seen.reshape(len(streams), -1)
        clipped = np.minimum(own, np.maximum.reduce(others))
        matches[order] = np.bincount(rows[places[firsts]], clipped, count)
        shared = clipped[grams] > 0
        # An n-gram of the next order is two shared ones that overlap.
        follows = (np.diff(places) == 1) & (np.diff(texts[places]) == 0)
        extended = np.flatnonzero(shared[:-1] & shared[1:] & follows)
        places, prefixes = places[extended], grams[extended]
    return matches


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key's number among the distinct keys, and a place at which each of those occurs."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits > 63:
        _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
        return numbers, firsts
    packed = np.sort(keys << bits | np.arange(len(keys)))  # Three times as fast as argsort.
    order, opens = packed & (1 << bits) - 1, np.diff(packed >> bits, prepend=-1) != 0
    numbers = np.empty_like(order)
    numbers[order] = np.cumsum(opens) - 1
    return numbers, order[opens]
