"""A dataset as the things that learn from it, and the systems that answer it, see it."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evalsite import bulk, progress
from evalsite.datasets.batches import changing
from evalsite.errors import UserError
from evalsite.models import Conversation, Dataset, Post, Response, Sentence
from evalsite.models.datasets import Split

_PREDICTION_CHUNK = 50_000


@dataclass
class Pairs:
    posts: list[str]
    responses: list[str]
    emotions: list[str]
    """The response's given label, or else its predicted one, or else empty."""

    def __len__(self) -> int:
        return len(self.posts)


@dataclass(frozen=True)
class EvaluationPost:
    id: int
    text: str
    context: list[str]
    reference: str
    emotions: list[str]
    """What it is asked for by default: its reference's label, or what imported systems were asked."""


def pairs(dataset: Dataset, split: str) -> Pairs:
    found = Pairs([], [], [])
    rows = Post.objects.filter(dataset=dataset, split=split).exclude(reference="").order_by("pk")
    for post, reference, given, predicted in rows.values_list(
        "text", "reference", "emotion", "predicted_emotion"
    ).iterator(10_000):
        found.posts.append(post)
        found.responses.append(reference)
        found.emotions.append(given or predicted)
    return found


def labelled_sentences(dataset: Dataset, split: str) -> tuple[list[str], list[str]]:
    """Every sentence, turn and reference that people labelled, and the labels."""
    rows = list(
        Sentence.objects.filter(dataset=dataset, split=split)
        .exclude(emotion="")
        .order_by("pk")
        .values_list("text", "emotion")
    )
    conversations = Conversation.objects.filter(dataset=dataset, split=split, system="").order_by("pk")
    for turns in conversations.values_list("turns", flat=True).iterator(2_000):
        rows += [
            (turn["text"], turn["emotion"]) for turn in turns if turn["emotion"] and turn["text"].strip()
        ]
    cut = set(conversations.values_list("origin", flat=True))
    posts = Post.objects.filter(dataset=dataset, split=split).exclude(emotion="").exclude(reference="")
    rows += [
        (reference, emotion)
        for dialogue, reference, emotion in posts.order_by("pk").values_list(
            "dialogue", "reference", "emotion"
        )
        if dialogue not in cut
    ]
    return [text for text, _ in rows], [emotion for _, emotion in rows]


def seen_pairs(dataset: Dataset) -> set[tuple[str, str]]:
    """The post and reference of each training pair."""
    return set(
        Post.objects.filter(dataset=dataset, split=Split.TRAIN)
        .values_list("text", "reference")
        .iterator(10_000)
    )


def evaluation_posts(
    dataset: Dataset, count: int | None = None, include_seen: bool = False
) -> list[EvaluationPost]:
    """The test posts, or all where there are no splits. A smaller count gives the start of the same order.

    Public test sets repeat some training pairs word for word. Those are left out, unless `include_seen`.
    """
    splits = set(dataset.counts["pairs"])
    if not splits & {Split.TEST, ""}:
        raise UserError(f"{dataset} has no test posts; import some with --split test.")
    posts = Post.objects.filter(dataset=dataset, split=Split.TEST if Split.TEST in splits else "").order_by(
        "pk"
    )
    rows = list(posts.values_list("pk", "text", "context", "reference", "emotion", "predicted_emotion"))
    random.Random(0).shuffle(rows)
    if not include_seen:
        seen = seen_pairs(dataset)
        rows = [row for row in rows if (row[1], row[3]) not in seen]
        if not rows:
            raise UserError(f"Every test pair of {dataset} is also a training pair; import unseen ones.")
    asked = _asked_of_imported_systems(dataset)
    return [
        EvaluationPost(pk, text, context, reference, [given] if given else asked.get(pk) or [predicted])
        for pk, text, context, reference, given, predicted in rows[:count]
    ]


def _asked_of_imported_systems(dataset: Dataset) -> dict[int, list[str]]:
    responses = Response.objects.filter(run__dataset=dataset, run__settings={}).exclude(emotion="")
    asked = defaultdict(list)
    for post, emotion in responses.values_list("post", "emotion").distinct().order_by("emotion"):
        asked[post].append(emotion)
    return asked


def store_predictions(
    dataset: Dataset, predict: Callable[[list[str]], Sequence[str]], labelled_by: str
) -> int:
    """Sets the `predicted_emotion` of every reference and sentence, and returns how many there were."""
    total, done = dataset.counts["posts"] + dataset.counts["sentences"], 0
    with changing(dataset):
        predictions: dict[type[Post | Sentence], list[tuple[str, int]]] = {Post: [], Sentence: []}
        for model, field in ((Post, "reference"), (Sentence, "text")):
            rows = (
                model.objects.filter(dataset=dataset)
                .exclude(**{field: ""})
                .order_by("pk")
                .values_list("pk", field)
            )
            last = 0
            while chunk := list(rows.filter(pk__gt=last)[:_PREDICTION_CHUNK]):
                progress.report("Labelling", done / total)
                ids, texts = zip(*chunk, strict=True)
                predictions[model] += zip(map(str, predict(list(texts))), ids, strict=True)
                done, last = done + len(chunk), ids[-1]
        # Cleared first, so that labels left half written by a killed process claim no source.
        Dataset.objects.filter(pk=dataset.pk).update(labelled_by="")
        for model, values in predictions.items():
            bulk.update(model, "predicted_emotion", values)
        dataset.labelled_by = labelled_by
        dataset.save(update_fields=["labelled_by"])
    return done
