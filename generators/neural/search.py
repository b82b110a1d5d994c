"""Greedy, beam, diverse and nucleus search. Each leaves its candidates in `drafts.finished`."""

import torch
from torch import Tensor

from generators.neural.drafts import Drafts, likeliest

_FIRST_NUCLEUS = 64


def greedy(drafts: Drafts) -> None:
    while len(drafts):
        drafts.read()
        probabilities, words = drafts.best(1)
        drafts.extend(_all(drafts), words[:, 0], probabilities[:, 0])


def diverse(drafts: Drafts, heads: int) -> None:
    """Section 3.5: different first words, each continued greedily."""
    drafts.read()
    probabilities, words = drafts.best(heads)
    rows, columns = probabilities.nonzero().T
    drafts.extend(rows, words[rows, columns], probabilities[rows, columns])
    greedy(drafts)


def beam(drafts: Drafts, width: int) -> None:
    """Keeps each request's likeliest drafts. One that ends keeps its place, so the beam narrows."""
    requests, ranks = len(drafts), torch.arange(width, device=drafts.scores.device)
    while len(drafts):
        drafts.read()
        probabilities, words = drafts.best(width)
        # A request's drafts are adjacent. Each request gets a row of the table, with all their extensions.
        firsts = torch.searchsorted(drafts.requests, torch.arange(requests, device=ranks.device))
        table = probabilities.new_full((requests, width, words.shape[1]), -torch.inf)
        slots = _all(drafts) - firsts[drafts.requests]
        table[drafts.requests, slots] = drafts.scores[:, None] + probabilities.log()
        scores, places = table.flatten(1).topk(width)
        free = ranks.new_tensor([width - len(found) for found in drafts.finished])
        kept = (ranks < free[:, None]) & scores.isfinite()
        rows, columns = (firsts[:, None] + places // words.shape[1])[kept], places[kept] % words.shape[1]
        drafts.extend(rows, words[rows, columns], probabilities[rows, columns])


def nucleus(drafts: Drafts, top_p: float, draws: Tensor) -> None:
    """Samples among the fewest words that hold `top_p` of the probability (Holtzman et al. 2020).

    `draws` has a number in [0, 1) for each request and step, so a reply does not depend on its batch.
    """
    for column in draws.T:
        if not len(drafts):
            return
        drafts.read()
        picks, start = [], 0
        for block in drafts.chances():
            picks.append(_sample(block, top_p, column[drafts.requests[start : start + len(block)]]))
            start += len(block)
        chances, words = (torch.cat(part) for part in zip(*picks, strict=True))
        drafts.extend(_all(drafts), words[:, 0], drafts.probabilities(chances)[:, 0])


def _sample(block: Tensor, top_p: float, draws: Tensor) -> tuple[Tensor, Tensor]:
    wanted, count = top_p * block.sum(1, keepdim=True, dtype=draws.dtype), _FIRST_NUCLEUS
    while True:  # Sorting the whole vocabulary is seldom needed.
        chances, words = likeliest(block, count)
        totals = chances.to(draws.dtype).cumsum(1)
        if count >= block.shape[1] or (totals[:, -1:] >= wanted).all():
            break
        count *= 8
    last = torch.searchsorted(totals, torch.minimum(wanted, totals[:, -1:]))
    picked = torch.searchsorted(totals, draws[:, None] * totals.gather(1, last))
    return chances.gather(1, picked), words.gather(1, picked)


def _all(drafts: Drafts) -> Tensor:
    return torch.arange(len(drafts), device=drafts.scores.device)
