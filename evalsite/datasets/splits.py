"""The split that all systems of a dataset share."""

import random
from collections.abc import Iterable

from evalsite import bulk
from evalsite.datasets.batches import changing
from evalsite.models import Conversation, Dataset, Post, Response, Sentence
from evalsite.models.datasets import Split

HELD_OUT_SHARE = 0.05
"""For validation, and as much again for testing."""


def ensure_splits(dataset: Dataset) -> None:
    """Gives rows without a split one: by dialogue, or else by text, so that no text is on both sides."""
    posts = Post.objects.filter(dataset=dataset, split="").order_by("pk")
    sentences = Sentence.objects.filter(dataset=dataset, split="").order_by("pk")
    if not (posts.exists() or sentences.exists()):
        return
    with changing(dataset):
        groups = {pk: dialogue or text for pk, dialogue, text in posts.values_list("pk", "dialogue", "text")}
        splits = draw_splits(groups.values()) | _kept_for_testing(dataset, groups)
        conversations = Conversation.objects.filter(dataset=dataset, split="", system="").values_list(
            "pk", "origin"
        )
        texts = dict(sentences.values_list("pk", "text"))
        sentence_splits = draw_splits(texts.values())
        bulk.update(
            Conversation, "split", [(splits.get(origin, "train"), pk) for pk, origin in conversations]
        )
        bulk.update(Post, "split", ((splits[group], pk) for pk, group in groups.items()))
        bulk.update(Sentence, "split", ((sentence_splits[text], pk) for pk, text in texts.items()))


def draw_splits(groups: Iterable[str]) -> dict[str, str]:
    order = list(dict.fromkeys(groups))
    random.Random(0).shuffle(order)
    held_out = max(1, round(len(order) * HELD_OUT_SHARE)) if len(order) >= 3 else 0
    splits = [Split.TEST.value] * held_out + [Split.VALID.value] * held_out
    return dict.fromkeys(order, Split.TRAIN.value) | dict(zip(order, splits, strict=False))


def _kept_for_testing(dataset: Dataset, groups: dict[int, str]) -> dict[str, str]:
    """Posts that systems have answered are being evaluated on, unless they are most of the dataset."""
    answered = set(
        Response.objects.filter(run__dataset=dataset, post__split="").values_list("post", flat=True)
    )
    kept = {groups[pk]: Split.TEST.value for pk in answered}
    return kept if sum(group in kept for group in groups.values()) <= dataset.counts["posts"] / 2 else {}
