"""The responses that are scored together: the same posts and emotions for every system."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from evalsite.datasets.layouts import Posts, Responses, SystemResponses
from evalsite.language import Language, detect_language
from evalsite.wording import counted, listed
from metrics.tokens import Tokens, Vocabulary, segmenter_for, words

Ints = NDArray[np.int64]
Item = tuple[int, str]
"""A post's index, and the emotion that it was asked for."""
_Cell = TypeVar("_Cell")


@dataclass
class Sample:
    """Every list and array has an entry for each item: a post with an intended emotion, or with none."""

    posts: Posts
    post_indices: Sequence[int]
    emotions: list[str]
    systems: dict[str, list[str]]
    origins: dict[str, Sequence[int]]
    """Where each response stood among its system's."""
    language: Language
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    def __len__(self) -> int:
        return len(self.emotions)

    @cached_property
    def references(self) -> list[list[str]]:
        """A list for each reference column that holds any."""
        columns = (picked(column, self.post_indices) for column in self.posts.references)
        return [column for column in columns if any(map(str.strip, column))]

    @cached_property
    def has_reference(self) -> NDArray[np.bool_]:
        """(reference columns, items)"""
        filled = [
            np.fromiter(map(bool, map(str.strip, column)), bool, len(self)) for column in self.references
        ]
        return np.array(filled, bool).reshape(-1, len(self))

    @cached_property
    def clusters(self) -> Ints:
        """Numbered from 0. Rows that repeat a post, with another emotion or reference, are one cluster."""
        keys: Sequence[object] = self.post_indices
        if any(self.posts.texts):
            said = zip(self.posts.contexts, self.posts.texts, strict=True)
            contents = [(context, text) if text else index for index, (context, text) in enumerate(said)]
            if len(set(contents)) > 1:  # One text throughout is a placeholder.
                keys = picked(contents, self.post_indices)
        if isinstance(keys, range):
            return np.arange(len(self))
        firsts = np.fromiter(map({}.setdefault, keys, count()), np.int64, len(self))  # type: ignore[var-annotated]
        return np.unique(firsts, return_inverse=True)[1]

    @property
    def post_count(self) -> int:
        return int(self.clusters.max()) + 1

    @cached_property
    def emotion_codes(self) -> tuple[list[str], Ints]:
        """The names in order of appearance, and each item's index among them."""
        names = Vocabulary()
        return names.words, np.fromiter(map(names.__getitem__, self.emotions), np.int64, len(self))

    def asked_for(self, emotions: Sequence[str]) -> NDArray[np.bool_]:
        names, codes = self.emotion_codes
        chosen = set(emotions)
        return np.array([name in chosen for name in names])[codes]

    @cached_property
    def response_words(self) -> dict[str, Tokens]:
        return {name: words(texts, self.language, self.vocabulary) for name, texts in self.systems.items()}

    @cached_property
    def reference_words(self) -> list[Tokens]:
        return [words(column, self.language, self.vocabulary) for column in self.references]

    @cached_property
    def word_signature(self) -> str:
        segmenters = {segmenter_for(texts, self.language) for texts in self.systems.values()}
        return f"case:lower|tok:{'+'.join(sorted(segmenters))}"


def picked(cells: list[_Cell], indices: Sequence[int]) -> list[_Cell]:
    return cells if indices == range(len(cells)) else list(map(cells.__getitem__, indices))


def aligned(responses: Responses, language: Language | None = None) -> tuple[list[Sample], list[str]]:
    """One sample of what all systems answered, and warnings of what that leaves out.

    Systems with nothing in common each get a sample of their own.
    """
    posts, systems = responses.posts, responses.systems
    language = language or _language_of(responses)
    first = next(iter(systems.values()))
    if all(
        (each.post_indices, each.emotions) == (first.post_indices, first.emotions)
        for each in systems.values()
    ):
        return [_whole(posts, systems, language)], []
    places = {name: _places(system) for name, system in systems.items()}
    items = _items(places)
    found = {name: [_place(own, item) for item in items] for name, own in places.items()}
    shared = [index for index, row in enumerate(zip(*found.values(), strict=True)) if min(row) >= 0]
    if not shared:
        samples = [_whole(posts, {name: system}, language) for name, system in systems.items()]
        return samples, [
            "No post and emotion was answered by every system, so each is scored on its own responses and "
            "none is compared. Choose systems that share posts with --systems."
        ]
    origins: dict[str, Sequence[int]] = {name: picked(row, shared) for name, row in found.items()}
    texts = {name: picked(system.texts, origins[name]) for name, system in systems.items()}
    kept = picked(items, shared)
    sample = Sample(
        posts, [post for post, _ in kept], [emotion for _, emotion in kept], texts, origins, language
    )
    return [sample], list(_gaps(found, origins, systems))


def _language_of(responses: Responses) -> Language:
    """The references say what the responses should be written in."""
    references = [column for column in responses.posts.references if any(column)]
    streams = references or [responses.posts.texts, *(system.texts for system in responses.systems.values())]
    return detect_language([text for stream in streams for text in stream[:: len(stream) // 2_000 + 1]])


def _whole(posts: Posts, systems: dict[str, SystemResponses], language: Language) -> Sample:
    first = next(iter(systems.values()))
    everything = range(len(first.texts))
    indices = everything if first.post_indices == list(everything) else first.post_indices
    texts = {name: system.texts for name, system in systems.items()}
    return Sample(posts, indices, first.emotions, texts, dict.fromkeys(systems, everything), language)


def _places(system: SystemResponses) -> dict[Item, int]:
    return dict(zip(zip(system.post_indices, system.emotions, strict=True), count(), strict=False))


def _items(places: dict[str, dict[Item, int]]) -> list[Item]:
    """A response without an emotion is an item of its own only if its system needs it for no other."""
    items = dict.fromkeys(item for own in places.values() for item in own)
    borrowed = {
        post
        for post, emotion in items
        if emotion
        for own in places.values()
        if _stands_in(own, post, emotion)
    }
    return [(post, emotion) for post, emotion in items if emotion or post not in borrowed]


def _stands_in(places: dict[Item, int], post: int, emotion: str) -> bool:
    return (post, emotion) not in places and (post, "") in places


def _place(places: dict[Item, int], item: Item) -> int:
    """A baseline that takes no emotion answers every emotion with its one response. -1 if there is none."""
    return places.get(item, places.get((item[0], ""), -1))


def _gaps(
    found: dict[str, list[int]], origins: dict[str, Sequence[int]], systems: dict[str, SystemResponses]
) -> Iterator[str]:
    used = {name: len(set(rows)) for name, rows in origins.items()}
    shared = len(next(iter(origins.values())))
    if unused := [
        f"{len(own.texts) - used[name]:,} of {name}"
        for name, own in systems.items()
        if len(own.texts) > used[name]
    ]:
        lacking = [f"{name} lacks {row.count(-1):,}" for name, row in found.items() if -1 in row]
        yield (
            f"Not every system answered every post and emotion{': ' * bool(lacking)}{listed(lacking)}. All "
            "are "
            f"scored on the {counted(shared, 'response')} that they share, which leaves out "
            f"{listed(unused)}; "
            "--systems chooses which take part."
        )
    if repeated := [name for name in systems if used[name] < shared]:
        yield (
            f"The responses of {listed(repeated)} name no emotion, so each stands for every emotion that its "
            "post was asked for. The repeats lower the diversity scores."
        )
