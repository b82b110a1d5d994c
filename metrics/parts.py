"""What a generator needs and was not given is built once for its dataset, and shared by later systems."""

from collections.abc import Callable
from functools import cache, partial
from itertools import count
from pathlib import Path

from evalsite.datasets.splits import ensure_splits
from evalsite.errors import UserError
from evalsite.home import lock
from evalsite.models import Dataset, TrainedModel
from metrics.corpus_texts import lacks_labels, material_of
from metrics.stored import labeller_of, record_use, stored_model
from metrics.training import (
    check_language,
    file_digest,
    label_dataset,
    train_classifier,
    train_lexicon,
    train_vectors,
    training_state,
)


def ensure_labels(
    dataset: Dataset, classifier: str | None = None, system: str = "", sentences: Dataset | None = None
) -> TrainedModel | None:
    """Gives every reference and sentence a label. Returns the labeller, unless people labelled them all.

    That is the classifier named, the guide of `sentences`, the present labeller or the dataset's own guide.
    """
    ensure_splits(dataset)
    named = _chosen_classifier(dataset, classifier, sentences)
    with lock(f"labels-{dataset.pk}"):
        dataset.refresh_from_db()
        if not lacks_labels(dataset, "emotion"):
            return None
        present = labeller_of(dataset)
        labeller = named or present or own_guide(dataset)
        if labeller != present or lacks_labels(dataset, "emotion", "predicted_emotion"):
            label_dataset(dataset, labeller)
    return _used(labeller, dataset, system)


def guide_for(
    dataset: Dataset, classifier: str | None = None, system: str = "", sentences: Dataset | None = None
) -> TrainedModel:
    """The classifier to rerank with: the one chosen, else the one that labelled the dataset, else its own."""
    labeller = ensure_labels(dataset, classifier, system, sentences)
    guide = _chosen_classifier(dataset, classifier, sentences) or labeller or own_guide(dataset)
    return _used(guide, dataset, system)


def lexicon_for(dataset: Dataset, given: Path | str | None = None, system: str = "") -> TrainedModel:
    return _used(_given_or_built("lexicon", dataset, given, train_lexicon), dataset, system)


def vectors_for(dataset: Dataset, given: Path | str | None = None, system: str = "") -> TrainedModel:
    return _used(_given_or_built("vectors", dataset, given, train_vectors), dataset, system)


def own_guide(dataset: Dataset) -> TrainedModel:
    """A guide comes with a judge, so that emotion-a can be measured without it."""
    ensure_splits(dataset)
    material = cache(partial(material_of, dataset))

    def train(preset: str, name: str) -> TrainedModel:
        return train_classifier(name, dataset, preset, material=material())

    _, guide = (
        _built_once("classifier", dataset, preset, partial(train, preset), preset=preset)
        for preset in ("judge", "guide")
    )
    return guide


def _chosen_classifier(dataset: Dataset, name: str | None, sentences: Dataset | None) -> TrainedModel | None:
    if name and sentences:
        raise UserError("A classifier is either named or built; give --classifier or --sentences, not both.")
    if sentences:
        check_language(guide := own_guide(sentences), dataset)
        return guide
    return _stored("classifier", name, dataset) if name else None


def _given_or_built(
    kind: str,
    dataset: Dataset,
    given: Path | str | None,
    train: Callable[[str, Dataset, Path | None], TrainedModel],
) -> TrainedModel:
    if isinstance(given, str):
        return _stored(kind, given, dataset)
    role = f"external-{kind}" if given else kind
    model = _built_once(
        kind, dataset, role, lambda name: train(name, dataset, given), file=file_digest(given)
    )
    check_language(model, dataset)
    return model


def _built_once(
    kind: str, dataset: Dataset, role: str, train: Callable[[str], TrainedModel], **details: str
) -> TrainedModel:
    """The dataset's newest model with these details, if it has seen the latest import; or else a new one."""
    with lock(f"part-{dataset.pk}-{role}"):
        for model in dataset.trained_models.filter(kind=kind).order_by("-created"):
            if details.items() <= model.details.items() and _is_current(model, dataset):
                return model
        stem = f"{dataset.name[:55]}-{role}"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return train(next(name for name in names if not TrainedModel.objects.filter(name=name).exists()))


def _is_current(model: TrainedModel, dataset: Dataset) -> bool:
    return bool(model.details.get("file")) or model.details["learnt_from"] == training_state(
        model.kind, dataset
    )


def _stored(kind: str, name: str, dataset: Dataset) -> TrainedModel:
    check_language(model := stored_model(kind, name), dataset)
    return model


def _used(model: TrainedModel, dataset: Dataset, system: str) -> TrainedModel:
    if system:
        record_use(model, "training", dataset, system)
    return model
