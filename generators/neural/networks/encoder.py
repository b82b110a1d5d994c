"""Equation 1: the bidirectional encoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

_RETICENCE = 2.0
"""Keeps the gist of a long post small until training has found its telling words."""


class Encoded(NamedTuple):
    summary: Tensor
    """(posts, hidden): h_M, each direction's state once it has read the whole post."""
    states: Tensor
    """(posts, words, hidden)"""
    real: Tensor
    """(posts, words): false on padding."""
    gist: Tensor
    """(posts, embedding): the sum of the words' embeddings, each weighted by how much it matters."""


class Encoder(nn.Module):
    """Two LSTMs on padded posts. One bidirectional LSTM would need packing, which has no fast CPU kernel."""

    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(embedding, hidden // 2)
        self.leftward = nn.LSTM(embedding, hidden // 2)
        self.salience = nn.Linear(hidden, 1)

    def forward(self, embedded: Tensor, real: Tensor) -> Encoded:
        """From (words, posts, embedding) and (words, posts)."""
        steps, count = real.shape
        last, posts = real.sum(0) - 1, torch.arange(count, device=real.device)
        # Reverses each post and leaves its padding behind it. Done twice, it changes nothing.
        mirror = (last - torch.arange(steps, device=real.device)[:, None]) % steps * count + posts
        rightward = self.rightward(embedded)[0]
        leftward = self.leftward(_at(embedded, mirror))[0]
        ends = last * count + posts
        summary = torch.cat([_at(rightward, ends), _at(leftward, ends)], 1)
        states = torch.cat([rightward, _at(leftward, mirror)], 2)
        salience = torch.sigmoid(self.salience(states) - _RETICENCE) * real[..., None]
        return Encoded(summary, states.transpose(0, 1), real.T, (salience * embedded).sum(0))


def _at(sequences: Tensor, places: Tensor) -> Tensor:
    return sequences.flatten(0, 1).index_select(0, places.flatten()).unflatten(0, places.shape)
