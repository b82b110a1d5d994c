import os
from typing import TYPE_CHECKING

from evalsite.models import TrainedModel
from generators.markov.dialogues import deadline_after, training_dialogues
from generators.training.contract import Trained, Training

if TYPE_CHECKING:
    from generators.markov.system import MarkovSystem

PRESETS = {
    "default": "The paper's rules, keeping the shortest of four backward extensions",
    "paper": "The paper's rules, with one backward extension",
    "unrestricted": "The earlier system: any fragment, extended to both ends of a sentence",
}
_MOST_WORKERS = 4
_DRAWS = {"default": 4, "paper": 1, "unrestricted": 1}


def train(training: Training) -> Trained:
    from generators.markov.corpus import Corpus

    deadline = deadline_after(training.minutes)
    dialogues = training_dialogues(training.dataset)
    corpus = Corpus.build(dialogues, min(os.cpu_count() or 1, _MOST_WORKERS), deadline)
    corpus.save(training.folder)
    sizes = {
        "Utterances": len(corpus),
        "Morphemes": int((corpus.ids > 0).sum()),
        "Types": len(corpus.vocabulary) - 1,
    }
    notes = [f"It draws on {len(corpus):,} utterances."]
    if len(corpus.turns) - 1 < sum(map(len, dialogues)) + len(dialogues):
        notes.append("The time ran out before the rest were read; raise --minutes to use them all.")
    return Trained(measurements=sizes, notes=notes)


def load(model: TrainedModel) -> "MarkovSystem":
    from generators.markov.corpus import Corpus
    from generators.markov.system import MarkovSystem

    preset = model.details["preset"]
    return MarkovSystem(Corpus.load(model.path), restricted=preset != "unrestricted", draws=_DRAWS[preset])
