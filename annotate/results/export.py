"""A study's judgments as a table: a row for each judgment and each system that it is credited to."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotate.adaptive.options import is_adaptive
from annotate.models import Annotator, Item, Judgment, Revision, Study
from annotate.protocols.questions import FIRST, TIE
from annotate.protocols.schema import Side
from evalsite.tables.reading import without_cycle_collection
from evalsite.tables.table import Table

Status = Judgment.Status
_UNANSWERED = (Status.LEASED, Status.EXPIRED)


class _Item(NamedTuple):
    pk: int
    role: str
    round: int
    post_key: str
    emotion: str
    context: list[str]
    sides: list[Side]
    credits: list[list[str]]


class _Answered(NamedTuple):
    pk: int | str
    item_id: int
    annotator_id: int | None
    status: str
    swapped: bool
    answers: dict[str, str] | None
    seconds: float | None
    flagged: bool
    time: datetime | None


def judgment_table(study: Study, *, everything: bool = False, real_names: bool = False) -> Table:
    """By default, the judgments that count, under pseudonyms."""
    with without_cycle_collection():
        rows = _Rows(study, real_names)
        answered = _answered(study, everything)
        judged = Judgment.objects.filter(annotator__in=study.annotators.values("pk")).values("item")
        items = _items(Item.objects.filter(pk__in=judged))
        ties = _identical_pairs(
            study, {items[each.item_id].round for each in answered if rows.is_by_person(each)}
        )
        tied = {question.name: TIE for question in study.protocol.questions if question.type == "preference"}
        answered += [
            _Answered(f"i{pk}", pk, None, "identical", False, tied, None, False, None) for pk in ties
        ]
        items |= ties
        cells = [
            row
            for each in answered
            if everything or items[each.item_id].role != Item.Role.CHECK
            for row in rows.of(each, items[each.item_id])
        ]
        table = Table.from_rows(f"{study}-judgments", rows.headers, cells)
    if not study.systems:
        for header in ("system", "post", "emotion"):
            del table.columns[header]
    if is_adaptive(study):
        from annotate.adaptive.results import marked

        return marked(study, table, {str(pk): item.round for pk, item in items.items()})
    return table


def _answered(study: Study, everything: bool) -> list[_Answered]:
    statuses = set(Status) - set(_UNANSWERED) if everything else {Status.COUNTED}
    judgments = Judgment.objects.filter(annotator__in=study.annotators.values("pk"), status__in=statuses)
    answered = list(map(_Answered._make, judgments.order_by("pk").values_list(*_Answered._fields)))
    if everything:
        current = {each.pk: each for each in answered}
        revisions = Revision.objects.filter(judgment__in=judgments).order_by("pk")
        for pk, judgment, answers, time in revisions.values_list("pk", "judgment", "answers", "time"):
            if judgment in current:
                changes = {"pk": f"{judgment}r{pk}", "status": "revised", "answers": answers, "time": time}
                answered.append(current[judgment]._replace(**changes))
    return answered


def _items(items: QuerySet[Item]) -> dict[int, _Item]:
    return {row[0]: _Item._make(row) for row in items.order_by("pk").values_list(*_Item._fields)}


def _identical_pairs(study: Study, judged_rounds: set[int]) -> dict[int, _Item]:
    """Only those that the study has reached, or one that stops early would be full of ties."""
    if not study.details["identical"]:
        return {}
    ties = _items(study.items.filter(role=Item.Role.IDENTICAL, round__lte=study.rounds))
    systems = len(study.systems)
    unseen = [tie.round for tie in ties.values() if len(tie.credits) == systems * (systems - 1) // 2]
    # A round in which all systems agree is never dealt. These come in at the pace of the others.
    shown = study.rounds - len(unseen)
    share = len(judged_rounds - {0}) / shown if shown else 1
    reached = judged_rounds.union(unseen[: round(share * len(unseen))])
    return {pk: tie for pk, tie in ties.items() if tie.round in reached}


class _Rows:
    def __init__(self, study: Study, real_names: bool) -> None:
        self.questions = study.protocol.questions
        self.is_pair = study.protocol.is_pair
        self.order = {system: place for place, system in enumerate(study.systems)}
        self.raters: dict[int | None, tuple[str, str]] = {None: ("", "")}
        for annotator in study.annotators.all():
            self.raters[annotator.pk] = (
                (real_names and annotator.name) or annotator.pseudonym,
                annotator.kind,
            )
        shown = (
            ("system_a", "system_b", "left", "response_a", "response_b")
            if self.is_pair
            else ("system", "response")
        )
        self.headers = [
            *("judgment", "item", "rater", "rater_kind", "status", "post_id", "post", "emotion", *shown),
            *(question.name for question in self.questions),
            *("seconds", "flag", "time"),
        ]

    def is_by_person(self, each: _Answered) -> bool:
        return each.status == Status.COUNTED and self.raters[each.annotator_id][1] == Annotator.Kind.HUMAN

    def of(self, each: _Answered, item: _Item) -> Iterator[tuple[str, ...]]:
        status = "check" if item.role == Item.Role.CHECK and each.status == Status.COUNTED else each.status
        start = (str(each.pk), str(item.pk), *self.raters[each.annotator_id], status)
        post = (item.post_key, item.context[-1] if item.context else "", item.emotion)
        end = (
            "" if each.seconds is None else f"{each.seconds:.2f}",
            "flagged" if each.flagged else "",
            each.time.isoformat(timespec="seconds") if each.time else "",
        )
        texts = [_as_text(side) for side in item.sides]
        for systems in item.credits or [[""] * len(texts)]:
            yield (*start, *post, *self._shown_and_answered(each, systems, texts), *end)

    def _shown_and_answered(self, each: _Answered, systems: list[str], texts: list[str]) -> list[Any]:
        given = each.answers or {}
        if not self.is_pair:
            return [*systems, *texts, *[given.get(question.name, "") for question in self.questions]]
        left = int(each.swapped)
        a, b = (0, 1) if self.order.get(systems[0], 0) <= self.order.get(systems[1], 0) else (1, 0)
        cells = [systems[a], systems[b], systems[left] if each.annotator_id else "", texts[a], texts[b]]
        for question in self.questions:
            answer = given.get(question.name, "")
            if question.type == "preference" and answer:
                answer = "tie" if answer == TIE else "a" if (answer == FIRST) == (left == a) else "b"
            cells.append(answer)
        return cells


def _as_text(side: Side) -> str:
    return side if isinstance(side, str) else "\n".join(f"{speaker}: {text}" for speaker, text in side)
