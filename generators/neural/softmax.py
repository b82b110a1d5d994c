"""The output layer's softmax and its gradient, which take most of the training time."""

from typing import Any

import torch
from torch import Tensor

from generators.neural.hardware import current_type

IMPOSSIBLE = -1e4
"""The logit of a barred word. It is finite, so that a row with no word left has no NaN."""
_CHUNK = 4_096


class Scratch:
    """Memory that is used again: a fresh tokens x words matrix each step costs more than filling it."""

    def __init__(self) -> None:
        self._flat = torch.empty(0)

    def matrix(self, rows: int, columns: int, like: Tensor) -> Tensor:
        flat = self._flat
        if len(flat) < rows * columns or (flat.dtype, flat.device) != (like.dtype, like.device):
            self._flat = like.new_empty(rows * columns)
        return self._flat[: rows * columns].view(rows, columns)


def barred_softmax(features: Tensor, weight: Tensor, barred: Tensor, scratch: Scratch) -> Tensor:
    """(tokens, words), valid until `scratch` is used again. `barred` is added to the last words' logits."""
    logits = torch.mm(features, weight.T, out=scratch.matrix(len(features), len(weight), features))
    logits[:, len(weight) - barred.shape[1] :] += barred
    return torch.softmax(logits, 1, out=logits)


class SoftmaxSummary(torch.autograd.Function):
    """For P = softmax(features @ weight.T), gives log P[target] and P @ values.

    Autograd would hold five matrices of P's size. This holds one, and turns it into the gradient of the
    logits where it lies, a chunk of words at a time.
    """

    @staticmethod
    def forward(
        ctx: Any,
        features: Tensor,
        weight: Tensor,
        values: Tensor,
        targets: Tensor,
        barred: Tensor,
        scratch: Scratch,
    ) -> tuple[Tensor, Tensor]:
        exact, fast = weight.dtype, current_type(weight)
        features, weight, values = features.to(fast), weight.to(fast), values.to(fast)
        p = barred_softmax(features, weight, barred.to(fast), scratch)
        chosen = p.gather(1, targets[:, None])[:, 0].to(exact)
        expected = (p @ values).to(exact)
        ctx.save_for_backward(features, weight, values, targets, p, expected)
        return chosen.clamp_min(torch.finfo(exact).tiny).log(), expected

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        d_chosen, d_expected = gradients
        features, weight, values, targets, p, expected = ctx.saved_tensors
        # d logit[t, w] = P[t, w] * (d_expected[t] . values[w] + level[t]) + d_chosen[t] * (w is the target)
        level = (-d_chosen - (d_expected * expected).sum(1))[:, None].to(p.dtype)
        d_values = None
        if values.shape[1]:
            d_expected = d_expected.to(p.dtype)
            d_values = (d_expected.T @ p).T
            by_token = torch.cat([d_expected, level], 1)
            by_word = torch.cat([values, values.new_ones(len(values), 1)], 1)
            for part, factors in zip(p.split(_CHUNK, 1), by_word.split(_CHUNK), strict=True):
                part.mul_(by_token @ factors.T)
        else:
            p.mul_(level)
        p[torch.arange(len(p), device=p.device), targets] += d_chosen.to(p.dtype)
        return p @ weight, p.T @ features, d_values, None, None, None
