from evalsite.datasets.corpus import Pairs, pairs
from evalsite.errors import UserError
from generators.training.contract import Training
from metrics.parts import ensure_labels


def labelled_pairs(training: Training) -> tuple[Pairs, dict[str, str]]:
    """The training pairs, and as `parts` the classifier that labelled them, if one did."""
    if not training.dataset.counts["pairs"].get("train"):
        raise UserError(f"{training.dataset} has no training pairs; import dialogues with --split train.")
    labeller = ensure_labels(training.dataset, training.classifier, training.name, training.sentences)
    if not (found := pairs(training.dataset, "train")):
        raise UserError(f"The training posts of {training.dataset} have no references; import dialogues.")
    return found, {"classifier": labeller.name} if labeller else {}
