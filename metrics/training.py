"""Training and storing a classifier, a lexicon or word vectors. Each leaves a `summary` in its details."""

import hashlib
from pathlib import Path

from evalsite.datasets.corpus import store_predictions
from evalsite.datasets.splits import ensure_splits
from evalsite.errors import UserError
from evalsite.language import LANGUAGE_NAMES, detect_language
from evalsite.models import Dataset, TrainedModel
from evalsite.models.datasets import Split
from evalsite.wording import counted, listed
from metrics import vectors
from metrics.corpus_texts import (
    MOST_ROWS,
    given_examples,
    language_of,
    material_of,
    predicted_examples,
    training_texts,
)
from metrics.emotion.classifier import TrainedClassifier, load_classifier, predict
from metrics.emotion.learning import Material, learn_classifier
from metrics.emotion.lexicon import Lexicon, read_lexicon
from metrics.emotion.presets import preset_name
from metrics.stored import labelling_credit, new_model, record_use
from metrics.tokens import words


def train_classifier(
    name: str,
    dataset: Dataset,
    preset: str | None = None,
    minutes: float | None = None,
    seed: int = 0,
    material: Material | None = None,
) -> TrainedModel:
    """`material` spares reading the dataset again."""
    preset = preset_name(preset)
    with new_model(name, "classifier", dataset) as model:
        classifier = learn_classifier(material or material_of(dataset), preset, minutes, seed)
        classifier.save(model.path)
        model.details = classifier.description() | {
            "seed": seed,
            "learnt_from": training_state("classifier", dataset),
            "accuracy": classifier.accuracy,
            "held_out": classifier.held_out,
            "signature": classifier.signature,
            "summary": _classifier_summary(name, classifier),
        }
    return model


def _classifier_summary(name: str, classifier: TrainedClassifier) -> str:
    learnt = (
        f"The classifier {name} learnt {listed(classifier.emotions)} "
        f"from {counted(classifier.trained_on, 'sentence')}"
    )
    learnt += ", labelled automatically by seed words and emoji." if classifier.automatic else "."
    if not classifier.held_out:
        return f"{learnt} There were too few to hold any out, so its accuracy is unknown."
    measure = "agreement with that rule" if classifier.automatic else "accuracy"
    return f"{learnt} Its {measure} is {classifier.accuracy:.3f} on {classifier.held_out:,} held-out ones."


def train_lexicon(
    name: str, dataset: Dataset | None, file: Path | None = None, seed: int = 0
) -> TrainedModel:
    """Section 3.6 on the dataset's labels, which are made if there are none. Or an external lexicon."""
    with new_model(name, "lexicon", dataset) as model:
        if file:
            lexicon, source, automatic = read_lexicon(file), f"from {file.name}", False
        else:
            lexicon, source, automatic = _induced(_required(dataset), seed)
        lexicon.save(model.path)
        sizes = listed(f"{len(found):,} for {emotion}" for emotion, found in lexicon.words.items())
        model.details = {
            "language": detect_language([word for found in lexicon.words.values() for word in found])
            if file or not dataset
            else dataset.language,
            "lexicon_emotions": list(lexicon.words),
            "file": file_digest(file),
            "learnt_from": dataset and training_state("lexicon", dataset),
            "automatic": automatic,
            "signature": lexicon.signature,
            "summary": f"The lexicon {name} has {'words' if sizes else 'no words'} {source}"
            + (f": {sizes}." if sizes else "; it needs more labelled sentences."),
        }
    return model


def _induced(dataset: Dataset, seed: int) -> tuple[Lexicon, str, bool]:
    from metrics.emotion.induction import induce_lexicon
    from metrics.parts import ensure_labels

    ensure_splits(dataset)
    examples, source, labeller = given_examples(dataset, Split.TRAIN), "its given labels", None
    if len(examples) < min(_training_rows(dataset), MOST_ROWS) / 2:
        training_texts(dataset)
        labeller = ensure_labels(dataset)
        examples, source = examples + predicted_examples(dataset), f"the labels of {dataset.labelled_by}"
    lexicon = induce_lexicon(examples, language_of(dataset), seed)
    return lexicon, f"learnt from {dataset} and {source}", bool(labeller and labeller.details["automatic"])


def train_vectors(
    name: str, dataset: Dataset | None, file: Path | None = None, dimensions: int = 100, seed: int = 0
) -> TrainedModel:
    """Word2vec on the dataset's training texts, or the vectors of a file."""
    with new_model(name, "vectors", dataset) as model:
        if file:
            found, source = vectors.load_vectors(file), f"from {file.name}"
        else:
            ensure_splits(dataset := _required(dataset))
            sentences = words(training_texts(dataset), language_of(dataset)).lists()
            found, source = vectors.train_vectors(sentences, dimensions, seed), f"trained on {dataset}"
        found.save(model.path)
        model.details = {
            "language": dataset.language if dataset else detect_language(found.words),
            "dimensions": found.dimensions,
            "file": file_digest(file),
            "learnt_from": dataset and training_state("vectors", dataset),
            "signature": found.signature,
            "summary": f"{name} has vectors of {found.dimensions} dimensions for "
            f"{counted(len(found.words), 'word')}, {source}.",
        }
    return model


def label_dataset(dataset: Dataset, model: TrainedModel) -> int:
    """Sets `predicted_emotion`, and returns for how many texts."""
    check_language(model, dataset)
    classifier = load_classifier(model.path)
    # First, so that labels never exist without the record that keeps this classifier from judging them.
    record_use(model, "labelling", dataset)
    return store_predictions(dataset, lambda texts: predict(classifier, texts), labelling_credit(model))


def check_language(model: TrainedModel, dataset: Dataset) -> None:
    if (known := model.details["language"]) != dataset.language:
        raise UserError(
            f"{model} is for {LANGUAGE_NAMES[known]} and {dataset} is in {LANGUAGE_NAMES[dataset.language]}; "
            "choose one for that language."
        )


def training_state(kind: str, dataset: Dataset) -> str:
    """Changes when training this kind of model again would give another one."""
    rows = _training_rows(dataset)
    labeller = dataset.labelled_by if kind == "lexicon" and dataset.counts["predicted"] >= rows / 2 else ""
    return f"{rows} {labeller}"


def _training_rows(dataset: Dataset) -> int:
    return sum(sum(dataset.counts[table].get(Split.TRAIN, {}).values()) for table in ("pairs", "labelled"))


def file_digest(file: Path | None) -> str:
    if file is None:
        return ""
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise UserError(f"Cannot read {file} ({error.strerror}); check the name.") from error


def _required(dataset: Dataset | None) -> Dataset:
    if dataset is None:
        raise UserError("Name a dataset to learn from with --data, or give a file.")
    return dataset
