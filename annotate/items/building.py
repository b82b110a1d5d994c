"""Choosing a study's posts, and writing its items."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, Literal, cast

from pydantic_core import to_json

from annotate.adaptive.allocation import judgments_wanted
from annotate.assignment.slots import locked
from annotate.items import blinding
from annotate.items.rounds import Draft, Round, pair_items, single_items
from annotate.items.sources import Offer, add_contexts, offer_of
from annotate.models import EVERYONE, Item, Judgment, Revision, Study
from annotate.protocols.schema import Protocol
from evalsite import bulk, progress
from evalsite.errors import UserError
from evalsite.home import lock
from evalsite.language import Language
from evalsite.models import Dataset
from evalsite.tables.reading import without_cycle_collection
from evalsite.wording import counted, listed

Normalise = Literal["auto", "always", "never"]
_COUNTS = ("posts", "offered", "items", "credited", "identical")
MAX_ITEMS = 5_000_000
_FIELDS = (
    *("study", "role", "round", "source", "post_key", "emotion"),
    *("context", "sides", "credits", "starts_swapped", "wanted"),
)


def choose_rounds(
    study: Study, protocol: Protocol, posts: int | None, normalise: Normalise
) -> tuple[list[Round], Protocol, list[str]]:
    """For a study that is not saved yet: its rounds in a random order, and notes for the researcher.

    The protocol comes back without its questions about emotion if no response has an intended one.
    """
    offer = _offer(study, protocol)
    if protocol.is_pair and len(offer.systems) < 2:
        raise UserError(
            f"A pair needs two systems, and {study.dataset} has one; import another, or add human."
        )
    if protocol.shows_emotion and not any(each.emotion for rounds in offer.posts for each in rounds):
        if dropped := [question.name for question in protocol.questions if question.needs_emotion]:
            offer.notes.append(f"No response has an intended emotion, so {listed(dropped)} is not asked.")
        protocol = protocol.without_emotion()
        if not protocol.questions:
            raise UserError(
                f"Every question names the emotion, and {study.dataset} has no emotion column; add one."
            )
    study.systems = offer.systems
    study.details |= {"methods": offer.methods, "posts": 0, "items": 0, "credited": 0, "identical": 0}
    rounds = _draw(study, protocol, offer, posts)
    tells = normalise == "auto" and blinding.formatting_tells(rounds)
    study.details["normalised"] = tells or normalise == "always"
    if tells:
        offer.notes.append("Case or spacing told the systems apart, so all their text is shown in one style.")
    if naming := blinding.self_naming(rounds):
        offer.notes.append(f"The text of {listed(naming)} holds its own name, which annotators will see.")
    return _as_shown(study, rounds), protocol, offer.notes


def store_study(study: Study, protocol: Protocol, rounds: Sequence[Round], state: str) -> None:
    """Nobody sees the study until all its items are written."""
    study.frozen_protocol = protocol.model_dump_json(exclude_defaults=True)
    with _building(study, state):
        bulk.insert(Item, _FIELDS, _check_rows(study))
        _add_rounds(study, rounds)


def clone_study(original: Study, name: str) -> Study:
    copied = (
        "protocol_name",
        "frozen_protocol",
        "dataset",
        "language",
        "systems",
        "judgments",
        "rounds",
        "details",
    )
    copy = Study(name=name, **{field: getattr(original, field) for field in copied})
    copy.details = {key: value for key, value in original.details.items() if key != "judges"}
    with _building(copy, Study.State.DRAFT):
        items = original.items.filter(round__lte=copy.rounds).order_by("pk").values_list(*_FIELDS[1:])
        bulk.insert(Item, _FIELDS, [(copy.pk, *row) for row in items])
    return copy


def discard(study: Study) -> None:
    """In short transactions, so that the annotators of other studies do not wait."""
    judgments = Judgment.objects.filter(annotator__study=study)
    for rows in (Revision.objects.filter(judgment__in=judgments), judgments, study.items.all()):
        bulk.delete(rows)
    study.delete()


@contextmanager
def _building(study: Study, state: str) -> Iterator[None]:
    with lock("building-studies"):
        # Nobody else is building, so these were left by a process that died.
        for abandoned in Study.including_unfinished.filter(state=Study.State.BUILDING):
            discard(abandoned)
        if Study.objects.filter(name=study.name).exists():
            raise name_taken(study.name)
        study.save()
        yield
        study.state = state
        study.save(update_fields=["state"])


def add_posts(study: Study, count: int) -> None:
    """More posts from the same systems, after those that the study has."""
    with lock("building-studies"):
        study.refresh_from_db()
        bulk.delete(study.items.filter(round__gt=study.rounds))
        offer = _offer(study, study.protocol)
        used = set(study.items.filter(round__gt=0).values_list("source", flat=True))
        offer.posts = [rounds for rounds in offer.posts if rounds[0].source not in used]
        if not offer.posts:
            raise UserError(
                f"{study} has all the posts that its systems answered in {study.dataset}; add some there."
            )
        _add_rounds(study, _as_shown(study, _draw(study, study.protocol, offer, count)))


def name_taken(name: str) -> UserError:
    return UserError(f"A study named {name} exists already; choose another name.")


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def _offer(study: Study, protocol: Protocol) -> Offer:
    if not isinstance(study.dataset, Dataset):
        raise UserError(f"The dataset of {study} was deleted; create a new study from another.")
    progress.report("Reading the responses")
    with without_cycle_collection():
        return offer_of(
            study.dataset, protocol, study.systems, study.details["emotions"], Random(study.details["seed"])
        )


def _draw(study: Study, protocol: Protocol, offer: Offer, count: int | None) -> list[Round]:
    posts = offer.posts
    if any(question.needs_emotion for question in protocol.questions):
        posts = [
            with_emotion for rounds in posts if (with_emotion := [each for each in rounds if each.emotion])
        ]
        if len(posts) < len(offer.posts):
            offer.notes.append(
                f"{counted(len(offer.posts) - len(posts), 'post')} had no emotion, and stayed out."
            )
    random = Random(study.details["seed"] + study.rounds)
    if study.plan:
        from annotate.adaptive.drawing import drawn_posts

        chosen = drawn_posts(study, protocol, posts, count, random, offer.notes)
    else:
        chosen = random.sample(posts, min(count or len(posts), len(posts)))
    study.details["offered"] = study.details["posts"] + len(posts)
    study.details["posts"] += len(chosen)
    rounds = [each for rounds in chosen for each in rounds]
    systems = len(offer.systems)
    if len(rounds) * (systems * (systems - 1) // 2 if protocol.is_pair else systems) > MAX_ITEMS:
        raise UserError(f"That makes over {MAX_ITEMS:,} items; choose fewer --posts or --systems.")
    random.shuffle(rounds)
    if not rounds[0].key:
        add_contexts(rounds)
    return rounds


def _as_shown(study: Study, rounds: list[Round]) -> list[Round]:
    """With the systems in one order, which is how their coverage is kept even."""
    for each in rounds:
        each.sides = {system: each.sides[system] for system in study.systems or each.sides}
    blinding.rewrite(rounds, str.strip)
    if study.details["normalised"]:
        blinding.normalise_rounds(rounds, cast(Language, study.language))
    return rounds


def _add_rounds(study: Study, rounds: Sequence[Round]) -> None:
    """Annotators are dealt the new rounds only once `Study.rounds` includes them."""
    if study.protocol.is_pair:
        drafts = pair_items(rounds, study.rounds + 1, Random(study.details["seed"]))
    else:
        drafts = single_items(rounds, study.rounds + 1)
    counts = Counter[str]()
    with without_cycle_collection():
        bulk.insert(Item, _FIELDS, _rows(study, drafts, len(rounds), counts))
    own = {name: study.details[name] + counts[name] for name in _COUNTS}
    study.rounds += len(rounds)
    with locked(study.pk) as stored:
        study.details = stored.details | own
        study.save(update_fields=["details", "rounds"])


def _rows(
    study: Study, drafts: Iterator[Draft], rounds: int, counts: Counter[str]
) -> Iterator[tuple[Any, ...]]:
    task, identical = (Item.Role.TASK.value, study.judgments), (Item.Role.IDENTICAL.value, 0)
    for index, (each, number, sides, credits, swapped, is_identical) in enumerate(drafts):
        if index % 4_000 == 0:
            progress.report("Writing the items", (number - study.rounds) / rounds)
        if is_identical:
            counts["identical"] += len(credits)
        else:
            counts["items"] += 1
            counts["credited"] += len(credits)
        role, wanted = identical if is_identical else task
        if study.plan and wanted:
            wanted = judgments_wanted(number)
        shown = to_json(each.context), to_json(sides), to_json(credits)
        yield (study.pk, role, number, each.source, each.key, each.emotion, *shown, swapped, wanted)


def _check_rows(study: Study) -> Iterator[tuple[Any, ...]]:
    for index, check in enumerate(study.protocol.checks):
        shown = Round(
            index,
            f"check {index + 1}",
            check.emotion,
            check.context,
            dict(zip("ab", check.sides, strict=False)),
        )
        if study.details["normalised"]:
            blinding.normalise_rounds([shown], cast(Language, study.language))
        about = (index, shown.key, shown.emotion, shown.context, list(shown.sides.values()))
        yield (study.pk, Item.Role.CHECK.value, 0, *about, [], bool(index % 2), EVERYONE)
