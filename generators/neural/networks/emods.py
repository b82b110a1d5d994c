"""EmoDS (Song et al. 2019): equations 2, 3 and 6 to 9."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from generators.neural.batches import Batch
from generators.neural.hardware import current_type
from generators.neural.networks.base import Loss, Network, State
from generators.neural.networks.encoder import Encoded
from generators.neural.settings import Settings
from generators.neural.vocabulary import Vocabulary


class Lexicons(NamedTuple):
    """What equation 3 needs and no step changes."""

    scores: Tensor
    """(replies, longest lexicon): the terms of alpha and gamma."""
    real: Tensor
    """(replies, longest lexicon): 0 beyond the end of a short lexicon."""
    embeddings: Tensor
    """(longest lexicon, emotions * embedding)"""
    places: Tensor
    """(replies,): the row of each reply's own emotion among (replies * emotions)."""


class EmoDS(Network):
    takes_lexicon = True
    usual_search = "diverse"
    lexicon_ids: Tensor
    """(emotions, longest lexicon), padded with 0."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__(vocabulary, settings)
        embedding, hidden, emotions = settings.embedding, settings.hidden, len(vocabulary.emotions)
        longest = max(1, *map(len, vocabulary.lexicons.values()))
        ids = [
            [vocabulary.index[word] for word in lexicon] + [0] * (longest - len(lexicon))
            for lexicon in vocabulary.lexicons.values()
        ]
        self.register_buffer("lexicon_ids", torch.tensor(ids), persistent=False)
        # The LSTM's weights, apart: those on the previous word are applied before the loop.
        self.word_gates = nn.Linear(embedding, 4 * hidden)
        self.state_gates = nn.Linear(embedding + hidden, 4 * hidden, bias=False)
        if settings.reminders:
            self.emotion = nn.Embedding(emotions, embedding)
            self.steady_gates = nn.Linear(hidden + embedding, 4 * hidden, bias=False)
        self.alpha = nn.Linear(hidden, 1, bias=False)
        self.beta = nn.Linear(hidden, 1, bias=False)
        self.gamma = nn.Linear(embedding, 1, bias=False)
        self.classifier = nn.Linear(embedding, emotions, bias=False)

    def begin(self, encoded: Encoded, emotions: Tensor) -> State:
        post = encoded.summary
        cell = torch.zeros_like(post, dtype=self.embed.weight.dtype)
        state = {"hidden": post, "cell": cell, "alpha": self.alpha(post), "emotion": emotions}
        if self.settings.reminders:
            state["steady"] = self.steady_gates(torch.cat([post, self.emotion(emotions)], 1))
        return state

    def decode(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """Equation 2."""
        lexicons, hidden, cell = self._lexicons(state), state["hidden"], state["cell"]
        known_gates = self.word_gates(self.embedded(previous))
        if self.settings.reminders:
            known_gates = known_gates + state["steady"]
        outputs = []
        for known in known_gates:
            gates = known + self.state_gates(torch.cat([self._emotion_vector(hidden, lexicons), hidden], 1))
            enter, forget, fresh, show = gates.to(cell.dtype).chunk(4, 1)
            cell = torch.addcmul(forget.sigmoid() * cell, enter.sigmoid(), fresh.tanh())
            hidden = (show.sigmoid() * cell.tanh()).to(known.dtype)
            outputs.append(hidden)
        return torch.stack(outputs), state | {"hidden": hidden, "cell": cell}

    def _lexicons(self, state: State) -> Lexicons:
        emotions, embedded = state["emotion"], self.embed(self.lexicon_ids)
        scores = state["alpha"] + self.gamma(embedded)[..., 0].index_select(0, emotions)
        return Lexicons(
            scores.to(embedded.dtype),
            (self.lexicon_ids > 0).to(embedded.dtype)[emotions],
            embedded.transpose(0, 1).flatten(1).to(current_type(embedded)),
            torch.arange(len(emotions), device=self.device) * len(embedded) + emotions,
        )

    def _emotion_vector(self, hidden: Tensor, lexicons: Lexicons) -> Tensor:
        """Equation 3. One product with every emotion's words is faster than a small one for each reply."""
        weights = torch.sigmoid(lexicons.scores + self.beta(hidden)).exp() * lexicons.real
        attention = weights / weights.sum(1, keepdim=True).clamp_min(1)  # An empty lexicon sums to 0.
        for_every_emotion = (attention @ lexicons.embeddings).view(-1, self.settings.embedding)
        return for_every_emotion.index_select(0, lexicons.places)

    def loss(self, batch: Batch) -> Loss:
        """Equation 9. W of equation 8 is applied to the embeddings first, so equation 7 is never formed."""
        if not self.settings.classification_weight:
            return super().loss(batch)
        scored = self.forced(batch, self.classifier(self.embed.weight))
        pairs, surprise = len(batch.emotions), -scored.likelihood.sum()
        sums = scored.expected.new_zeros(pairs, scored.expected.shape[1])
        logits = sums.index_add(0, batch.rows, scored.expected) / batch.lengths[:, None]
        classification = cross_entropy(logits, batch.emotions)
        return Loss(surprise / pairs + self.settings.classification_weight * classification, surprise)
