"""What the four models share. A model supplies `begin` and `decode`, and any further terms of its loss."""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from generators.neural.batches import Batch
from generators.neural.networks.encoder import Encoded, Encoder
from generators.neural.networks.output import Output, Scored
from generators.neural.settings import Search, Settings
from generators.neural.vocabulary import PAD, Vocabulary

State = dict[str, Tensor]
"""All that a decoder knows. Each tensor has a row for each reply, so that a search can reorder them."""


class Loss(NamedTuple):
    objective: Tensor
    surprise: Tensor
    """The sum of -log P(word) over the batch, which is comparable between models."""


class Network(nn.Module):
    takes_emotion: ClassVar[bool] = True
    takes_lexicon: ClassVar[bool] = False
    usual_search: ClassVar[Search] = "beam"

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__()
        self.vocabulary, self.settings = vocabulary, settings
        self.embed = nn.Embedding(len(vocabulary.words), settings.embedding)
        self.encoder = Encoder(settings.embedding, settings.hidden)
        self.output = Output(vocabulary, self.embed, settings)

    @property
    def device(self) -> torch.device:
        return self.embed.weight.device

    def gate_biases(self) -> list[Tensor]:
        """Those that start at 1."""
        return []

    def encode(self, posts: Tensor) -> Encoded:
        return self.encoder(self.embedded(posts), posts != PAD)

    def begin(self, encoded: Encoded, emotions: Tensor) -> State:
        raise NotImplementedError

    def decode(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """Reads (steps, replies) words. Gives (steps, replies, hidden) for the output layer."""
        raise NotImplementedError

    def loss(self, batch: Batch) -> Loss:
        """Equation 5, averaged over the pairs."""
        surprise = -self.forced(batch).likelihood.sum()
        return Loss(surprise / len(batch.emotions), surprise)

    def forced(self, batch: Batch, values: Tensor | None = None) -> Scored:
        """Scores the batch's responses as the decoder reads them."""
        encoded = self.encode(batch.posts)
        outputs, _ = self.decode(batch.previous, self.begin(encoded, batch.emotions))
        return self.score(outputs, encoded, batch, values)

    def score(self, outputs: Tensor, encoded: Encoded, batch: Batch, values: Tensor | None = None) -> Scored:
        """The output layer, on the batch's real tokens only."""
        if values is None:
            values = self.embed.weight.new_empty(len(self.embed.weight), 0)
        states = self.dropped(outputs.flatten(0, 1).index_select(0, batch.places))
        gists, emotions = encoded.gist.index_select(0, batch.rows), batch.emotions[batch.rows]
        likelihood, choice, expected = self.output(states, gists, emotions, batch.targets, values)
        real = batch.targets != PAD
        return Scored(likelihood * real, choice * real, expected * real[:, None])

    def embedded(self, words: Tensor) -> Tensor:
        return self.dropped(self.embed(words))

    def dropped(self, tensor: Tensor) -> Tensor:
        """Dropout. On a CPU, torch's own draws its mask several times more slowly."""
        share = self.settings.dropout
        if not (self.training and share):
            return tensor
        mask = torch.rand(tensor.shape, device=tensor.device).ge_(share).div_(1 - share)
        return tensor * mask.to(tensor.dtype)
