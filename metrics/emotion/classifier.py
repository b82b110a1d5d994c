"""What every emotion classifier offers, and how a stored one is opened."""

import json
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

import numpy as np

from evalsite.errors import UserError

FORMAT = 1
DESCRIPTION = "classifier.json"
ARCHITECTURES = {"ngrams": "metrics.emotion.ngrams:NgramClassifier"}


class Classifier(Protocol):
    @property
    def emotions(self) -> Sequence[str]:
        """In the order of the columns of `probabilities`."""

    @property
    def accuracy(self) -> float:
        """The share of its held-out sentences that it labels as their labels have it."""

    @property
    def held_out(self) -> int:
        """How many sentences `accuracy` was measured on."""

    @property
    def automatic(self) -> bool:
        """Its labels came from seed words, so `accuracy` is agreement with that rule, not with people."""

    @property
    def signature(self) -> str: ...

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, emotions); each row sums to 1."""

    def save(self, folder: Path) -> None: ...


def predict(classifier: Classifier, texts: Sequence[str]) -> list[str]:
    """The likeliest emotion of each text."""
    emotions = classifier.emotions
    return [emotions[column] for column in classifier.probabilities(texts).argmax(axis=1).tolist()]


def load_classifier(folder: Path) -> Classifier:
    description = json.loads((folder / DESCRIPTION).read_bytes())
    if description["format"] != FORMAT:
        raise UserError("This classifier was stored by another version of evalsite; train it again.")
    classifier: Classifier = resolve_name(ARCHITECTURES[description["architecture"]]).load(folder)
    return classifier
