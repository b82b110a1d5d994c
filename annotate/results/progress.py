"""How far a study is, and how its annotators are doing. Cheap enough for a page that refreshes itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, F, Q, Sum
from django.db.models.functions import Greatest, Least

from annotate.assignment.slots import Status, expiry_line
from annotate.models import Annotator, Item, Judgment, Study


@dataclass(frozen=True)
class Progress:
    counted: int
    """People's judgments that fill a slot."""
    wanted: int
    invited: int
    started: int
    rating_now: int

    @property
    def is_complete(self) -> bool:
        return 0 < self.wanted <= self.counted


@dataclass(frozen=True)
class Standing:
    annotator: Annotator
    stage: str
    checks_passed: int
    checks_met: int

    @property
    def seconds_each(self) -> float | None:
        return self.annotator.seconds / self.annotator.answered if self.annotator.answered else None


def progress_of(study: Study) -> Progress:
    people = study.annotators.filter(kind=Annotator.Kind.HUMAN, excluded=False)
    tally = people.aggregate(
        invited=Count("pk"),
        started=Count("pk", filter=Q(answered__gt=0)),
        rating_now=Count("pk", filter=Q(holding=True, seen__gte=expiry_line(study))),
        eligible=Count("pk", filter=~Q(state__in=(Annotator.State.DECLINED, Annotator.State.SCREENED_OUT))),
    )
    counted = Judgment.objects.filter(annotator__in=people.values("pk"), status=Status.COUNTED).count()
    if study.protocol.checks:
        counted -= sum(status == Status.COUNTED for _, _, status, _ in _check_answers(study))
    eligible = tally.pop("eligible")
    if study.plan:
        # Second judgments that a closed study never got are not missing.
        wanted = Least("wanted", 1) if study.state == Study.State.CLOSED else F("wanted")
        slots = study.items.filter(role=Item.Role.TASK).aggregate(
            all=Sum(Greatest(wanted, "taken"), default=0)
        )
        return Progress(counted, slots["all"], **tally)
    return Progress(
        counted, study.details["items"] * (eligible if study.asks_everyone else study.judgments), **tally
    )


def standings(study: Study, annotators: Sequence[Annotator]) -> list[Standing]:
    met, passed = Counter[int](), Counter[int]()
    for annotator_id, index, _, answers in _check_answers(study):
        met[annotator_id] += 1
        passed[annotator_id] += study.protocol.checks[index].accepts(answers or {})
    return [Standing(each, _stage(study, each), passed[each.pk], met[each.pk]) for each in annotators]


def _check_answers(study: Study) -> list[tuple[int, int, str, dict[str, str] | None]]:
    """With the place of each check in the protocol. A skipped check has no answers, and is not passed."""
    checks = dict(study.items.filter(role=Item.Role.CHECK).values_list("pk", "source"))
    met = Judgment.objects.filter(item__in=checks, time__isnull=False)
    rows = met.values_list("annotator", "item", "status", "answers")
    return [
        (annotator_id, checks[item_id], status, answers) for annotator_id, item_id, status, answers in rows
    ]


def _stage(study: Study, annotator: Annotator) -> str:
    if annotator.excluded:
        return "excluded"
    if annotator.kind == Annotator.Kind.MODEL:
        return "model"
    if annotator.seen is None:
        return "not started"
    if annotator.state != Annotator.State.RATING:
        return annotator.state
    if annotator.answered and annotator.answered >= annotator.expected:
        return "finished"
    return "rating" if annotator.holding and annotator.seen >= expiry_line(study) else "away"
