"""What a kind's `train` function receives and returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalsite.errors import UserError
from evalsite.models import Dataset
from generators.training.log import TrainingLog


@dataclass(frozen=True)
class Training:
    kind: str
    name: str
    data: Dataset | None
    """With its splits made. Kinds that need one read `dataset`."""
    preset: str
    seed: int
    minutes: float | None
    """The cap on the whole command, building of parts included."""
    settings: Mapping[str, Any]
    """From `--set`, as the types that the kind's `SETTINGS` give."""

    folder: Path
    """Empty. The files that are written here are the model."""
    work: Path
    """For checkpoints. A retry with the same options finds it as it was left. Removed on success."""
    log: TrainingLog

    classifier: str | None = None
    lexicon: Path | str | None = None
    """A file or a stored name, as are `vectors`."""
    vectors: Path | str | None = None
    sentences: Dataset | None = None
    """Labelled sentences for the classifiers that it has to build."""
    system: str | None = None
    """The stored system to wrap; `generators.stored.load_system` opens it."""
    table: Path | None = None
    thesaurus: Path | None = None
    polarity: Path | None = None

    @property
    def dataset(self) -> Dataset:
        assert self.data is not None, f"{self.kind} is not registered as needing data"
        return self.data

    def require_pairs(self) -> None:
        if not self.dataset.counts["pairs"].get("train"):
            raise UserError(f"{self.dataset} has no training pairs; import dialogues with --split train.")


@dataclass(frozen=True)
class Trained:
    """All of it becomes the row's `details`, so it holds plain JSON values."""

    emotions: list[str] = field(default_factory=list)
    """Those that it can be asked for, or that it tells apart."""
    parts: dict[str, str] = field(default_factory=dict)
    """The stored models that went into it, by role: classifier, lexicon, vectors or system."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Shown on its page under these keys, as are the measurements."""
    measurements: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """Sentences for the researcher, printed at the end and shown on its page."""
    details: dict[str, Any] = field(default_factory=dict)
    """Further keys, such as a classifier's `automatic`, or `training`, a sentence for methods paragraphs."""
