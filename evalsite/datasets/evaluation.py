"""The posts that systems are run on. Only ids and hashes are held, so memory does not grow with texts."""

import random
from array import array
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from evalsite.errors import UserError
from evalsite.models import Dataset, Post, Response
from evalsite.models.datasets import Split

_CHUNK = 900


@dataclass(frozen=True)
class EvaluationPost:
    id: int
    key: str
    text: str
    context: list[str]
    reference: str
    emotions: list[str]
    """What it is asked for by default: its reference's label, or what imported systems were asked."""


class TrainingPairs(Container[tuple[str, str]]):
    """The post and reference of each of a dataset's training pairs, case and spacing aside."""

    def __init__(self, dataset: Dataset) -> None:
        rows = Post.objects.filter(dataset=dataset, split=Split.TRAIN).values_list("text", "reference")
        self._hashes = np.sort(np.fromiter(map(_hash, rows.iterator(10_000)), np.int64))

    def __contains__(self, pair: Any) -> bool:
        at = self._hashes.searchsorted(wanted := _hash(pair))
        return bool(at < len(self._hashes) and self._hashes[at] == wanted)


def _hash(pair: tuple[str, str]) -> int:
    return hash("".join("\0".join(pair).lower().split()))


def evaluation_posts(
    dataset: Dataset, count: int | None = None, include_seen: bool = False
) -> Iterator[EvaluationPost]:
    """The test posts, or all where there are no splits. A smaller count gives the start of the same order.

    Public test sets repeat some training pairs word for word. Those are left out, unless `include_seen`.
    """
    splits = set(dataset.counts["pairs"])
    if not splits & {Split.TEST, ""}:
        raise UserError(f"{dataset} has no test posts; import some with --split test.")
    rows = Post.objects.filter(dataset=dataset, split=Split.TEST if Split.TEST in splits else "")
    ids = array("q", rows.order_by("pk").values_list("pk", flat=True).iterator(10_000))
    random.Random(0).shuffle(ids)
    seen: Container[tuple[str, str]] = () if include_seen else TrainingPairs(dataset)
    posts = (post for start in range(0, len(ids), _CHUNK) for post in _posts(ids[start : start + _CHUNK]))
    unseen = islice((post for post in posts if (post.text, post.reference) not in seen), count)
    if (first := next(unseen, None)) is None:
        raise UserError(f"Every test pair of {dataset} is also a training pair; import unseen ones.")
    yield first
    yield from unseen


def _posts(ids: Sequence[int]) -> Iterator[EvaluationPost]:
    fields = ("pk", "key", "text", "context", "reference", "emotion", "predicted_emotion")
    rows = {row[0]: row for row in Post.including_unfinished.filter(pk__in=ids).values_list(*fields)}
    asked = _asked_of_imported_systems(ids)
    for pk, key, text, context, reference, given, predicted in map(rows.__getitem__, ids):
        emotions = [given] if given else asked.get(pk) or [predicted]
        yield EvaluationPost(pk, key, text, context, reference, emotions)


def _asked_of_imported_systems(ids: Sequence[int]) -> dict[int, list[str]]:
    responses = Response.objects.filter(post__in=ids, run__settings={}).exclude(emotion="")
    asked = defaultdict(list)
    for post, emotion in responses.values_list("post", "emotion").distinct().order_by("emotion"):
        asked[post].append(emotion)
    return asked
