"""One request of an annotator: save their answer, if there is one, and find their next items."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from annotate.assignment.answering import Answer, fill_lease, save_otherwise
from annotate.assignment.dealing import deal
from annotate.assignment.slots import Status, locked
from annotate.models import Annotator, Judgment, Study

_PROGRESS = ("next_round", "sent", "holding", "seen", "answered", "expected", "seconds")


@dataclass(frozen=True)
class Visit:
    annotator: Annotator
    upcoming: list[Judgment]
    """Their next leases, with the items."""


def visit(annotator: Annotator, answer: Answer | None, wanted: int) -> Visit:
    """When this returns, the answer is on the disk."""
    study = annotator.study
    with transaction.atomic():
        annotator = _locked(annotator, study)
        saved = answer is None or fill_lease(annotator, answer)
        upcoming = _upcoming(annotator, wanted)
        if saved:
            _note_visit(annotator, upcoming)
            if len(upcoming) == wanted or not may_rate(annotator):
                return Visit(annotator, upcoming)
    with locked(study.pk) as study:
        annotator = _locked(annotator, study)
        if answer and not saved:
            save_otherwise(study, annotator, answer)
            annotator.refresh_from_db(fields=["next_round"])
        upcoming = _upcoming(annotator, wanted)
        while len(upcoming) < wanted and may_rate(annotator):
            held = len(upcoming)
            deal(study, annotator, held)
            if len(upcoming := _upcoming(annotator, wanted)) == held:
                break
        _note_visit(annotator, upcoming)
        return Visit(annotator, upcoming)


def may_rate(annotator: Annotator) -> bool:
    is_open = annotator.study.state == Study.State.OPEN
    return is_open and annotator.state == Annotator.State.RATING and not annotator.excluded


def _locked(annotator: Annotator, study: Study) -> Annotator:
    fresh = Annotator.objects.select_for_update(no_key=True).get(pk=annotator.pk)
    fresh.study = study
    return fresh


def _upcoming(annotator: Annotator, wanted: int) -> list[Judgment]:
    if not may_rate(annotator):
        return []
    return list(
        annotator.judgments.filter(status=Status.LEASED).select_related("item").order_by("pk")[:wanted]
    )


def _note_visit(annotator: Annotator, upcoming: list[Judgment]) -> None:
    annotator.sent = max([annotator.sent, *(judgment.pk for judgment in upcoming)])
    annotator.seen = timezone.now()
    annotator.save(update_fields=_PROGRESS)


def annotator_of(token: str) -> Annotator:
    people = Annotator.objects.filter(kind=Annotator.Kind.HUMAN).exclude(study__state=Study.State.BUILDING)
    return people.select_related("study").get(token=token)
