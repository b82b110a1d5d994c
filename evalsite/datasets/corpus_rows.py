"""Storing what people wrote: dialogues, post and reply pairs, and sentences."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from evalsite import bulk, progress
from evalsite.datasets.contents import Content
from evalsite.datasets.layouts import REFERENCE_COLUMNS, context_turns
from evalsite.models import Batch, Conversation, Post, Sentence

CONTEXT_TURNS = 3
"""How many turns before a post are kept with it. The conversation has them all."""

_Item = TypeVar("_Item")
Turn = dict[str, str]


def key_prefix(batch: Batch) -> str:
    """For the ids that we make. It comes from the file's content, so they are the same everywhere."""
    return f"p{batch.digests[-1][:7]}-"


def tracked(stage: str, items: Sequence[_Item]) -> Iterator[_Item]:
    for start in range(0, len(items), 2_000):
        progress.report(stage, start / len(items))
        yield from items[start : start + 2_000]


def store_sentences(batch: Batch, content: Content) -> None:
    table = content.table
    rows = [
        row for row in zip(table["text"], table["emotion"], table["split"], strict=True) if row[0].strip()
    ]
    bulk.insert(
        Sentence,
        ("dataset", "batch", "text", "emotion", "split"),
        ((batch.dataset_id, batch.pk, *row) for row in tracked("Storing sentences", rows)),
    )


def store_pairs(batch: Batch, content: Content) -> None:
    table, keys = content.table, _pair_keys(batch, content)
    contexts, dialogues = table.get("context"), table.get("dialogue")
    others = [table[column] for column in REFERENCE_COLUMNS[1:] if column in table]
    texts, references, emotions, splits = (table[name] for name in ("post", "reference", "emotion", "split"))
    owner, prefix = (batch.dataset_id, batch.pk), key_prefix(batch)
    bulk.insert(
        Post,
        (
            "dataset",
            "batch",
            "key",
            "dialogue",
            "context",
            "text",
            "reference",
            "other_references",
            "emotion",
            "split",
        ),
        (
            (
                *owner,
                keys[row],
                dialogues[row] and prefix + dialogues[row],
                context_turns(contexts[row]) if contexts[row] else [],
                texts[row],
                references[row],
                [column[row] for column in others if column[row]],
                emotions[row],
                splits[row],
            )
            for row in tracked("Storing posts", range(len(table)))
        ),
    )


def _pair_keys(batch: Batch, content: Content) -> list[str]:
    """A corpus keeps its ids if they tell its pairs apart, from each other and from the dataset's."""
    keys = [key.strip() for key in content.table.get("id")]
    if all(keys) and len(distinct := set(keys)) == len(keys):
        taken = Post.including_unfinished.filter(dataset=batch.dataset).values_list("key", flat=True)
        if distinct.isdisjoint(taken.iterator()):
            return keys
    if any(keys):
        content.notes.append(
            f"The ids in {content.table.name} are not unique in the dataset, so it got new ones."
        )
    prefix = key_prefix(batch)
    return [f"{prefix}{number}" for number in range(1, len(keys) + 1)]


def store_dialogues(batch: Batch, content: Content) -> None:
    table = content.table
    grouped: dict[tuple[str, str, str], list[Turn]] = {}
    for key, system, split, speaker, text, emotion in zip(
        *(table.get(name) for name in ("dialogue", "system", "split", "speaker", "text", "emotion")),
        strict=True,
    ):
        turn = {"speaker": speaker.strip(), "text": text, "emotion": emotion}
        grouped.setdefault((key.strip(), system.strip(), split), []).append(turn)
    owner, prefix = (batch.dataset_id, batch.pk), key_prefix(batch)
    conversations = [
        (f"{prefix}{number}", *about, turns) for number, (about, turns) in enumerate(grouped.items(), 1)
    ]
    bulk.insert(
        Conversation,
        ("dataset", "batch", "origin", "key", "system", "split", "turns"),
        ((*owner, *conversation) for conversation in tracked("Storing conversations", conversations)),
    )
    bulk.insert(
        Post,
        ("dataset", "batch", "dialogue", "split", "key", "context", "text", "reference", "emotion"),
        (
            (*owner, origin, split, *pair)
            for origin, _, system, split, turns in tracked("Storing posts", conversations)
            if not system
            for pair in _pairs(origin, turns)
        ),
    )


def _pairs(origin: str, turns: list[Turn]) -> Iterator[tuple[str, list[str], str, str, str]]:
    """Each turn that somebody else answers. A speaker who goes on is not replying."""
    texts = [turn["text"] for turn in turns]
    for index in range(len(turns) - 1):
        post, reply = turns[index : index + 2]
        goes_on = post["speaker"] and post["speaker"] == reply["speaker"]
        if not goes_on and post["text"].strip() and reply["text"].strip():
            context = texts[max(0, index - CONTEXT_TURNS) : index]
            yield f"{origin}-{index + 1}", context, post["text"], reply["text"], reply["emotion"]
