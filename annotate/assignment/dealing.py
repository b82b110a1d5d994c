"""Who gets the next item. Items are leased a hand at a time, so that most answers take no slot."""

from collections import Counter
from math import ceil
from random import Random

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum

from annotate.assignment.order import HAND, Candidate, Round, choose_rounds, in_rounds, shuffled
from annotate.assignment.slots import Status, expiry_line, leases_of, lock_annotators, release
from annotate.models import EVERYONE, Annotator, Item, Judgment, Study

WINDOW = 200
"""How many open items a hand is drawn from."""

_random = Random()


def deal(study: Study, annotator: Annotator, held: int) -> bool:
    """Leases a hand to one who has `held` leases left, if there is any for them. Both are locked."""
    release(study, study.annotators.filter(seen__lt=expiry_line(study)).exclude(pk=annotator.pk))
    annotator.refresh_from_db(fields=["next_round", "quota", "holding"])
    annotator.expected = annotator.answered + held
    if hand := _hand(study, annotator, held):
        lease(study, annotator, [each.id for each in hand])
    annotator.save(update_fields=["next_round", "holding", "expected"])
    return bool(hand)


def _hand(study: Study, annotator: Annotator, held: int) -> list[Candidate]:
    if (room := (annotator.quota or EVERYONE) - annotator.expected) <= 0:
        return []
    share = min(room, max(_fair_share(study, annotator, held), 1))
    progress = (annotator.expected + HAND) / (annotator.expected + share)
    checks = _checks_due(study, annotator, progress)[: room - 1]
    room -= len(checks)
    rounds = _open_rounds(study, annotator) or _take_over_round(study, annotator, room)
    if hand := shuffled(choose_rounds(rounds, None if study.plan else _random, room), _random):
        for check in checks:
            hand.insert(_random.randint(1, len(hand)), check)
        annotator.expected += max(share, len(hand))
    return hand


def lease(study: Study, annotator: Annotator, item_ids: list[int]) -> None:
    """In this order. The database refuses a slot past an item's K."""
    Item.objects.filter(pk__in=item_ids).update(taken=F("taken") + 1)
    expired = dict(annotator.judgments.filter(status=Status.EXPIRED).values_list("item", "pk"))
    if renewed := [expired[item_id] for item_id in item_ids if item_id in expired]:
        Judgment.objects.filter(pk__in=renewed).update(status=Status.LEASED)
    swapped = _to_swap(item_ids) if study.protocol.is_pair else set()
    Judgment.objects.bulk_create(
        Judgment(item_id=item_id, annotator=annotator, swapped=item_id in swapped)
        for item_id in item_ids
        if item_id not in expired
    )
    annotator.holding = True


def held_by_others(study: Study, annotator: Annotator) -> QuerySet[Judgment]:
    """Leases on items that this annotator could answer."""
    others = study.annotators.filter(holding=True).exclude(pk=annotator.pk)
    return leases_of(others).filter(
        ~_has_met(annotator, "item"), item__role=Item.Role.TASK, item__wanted__gt=0
    )


def has_work_for_newcomer(study: Study) -> bool:
    """An open slot, or a lease that may yet go to them."""
    has_open_slot = study.items.filter(taken__lt=F("wanted"), round__gt=0).exists()
    return has_open_slot or leases_of(study.annotators.filter(holding=True)).exists()


def _has_met(annotator: Annotator, item: str = "pk") -> Exists:
    return Exists(
        Judgment.objects.filter(~Q(status=Status.EXPIRED), item=OuterRef(item), annotator=annotator)
    )


def _open_rounds(study: Study, annotator: Annotator) -> list[Round]:
    """The earliest ones. A partial index holds only open items, so the study's size does not matter."""
    items = Item.objects.filter(
        ~_has_met(annotator),
        study=study,
        taken__lt=F("wanted"),
        round__range=(annotator.next_round, study.rounds),
    )
    window = max(WINDOW, 4 * len(study.systems) ** (2 if study.protocol.is_pair else 1))
    found = list(items.order_by("round").values_list("pk", "round")[:window])
    rounds = in_rounds(map(Candidate._make, found))
    annotator.next_round = found[0][1] if found else study.rounds + 1
    # A full window may have cut its last round.
    return [sorted(members) for members in (rounds[:-1] or rounds if len(found) == window else rounds)]


def _take_over_round(study: Study, annotator: Annotator, room: int) -> list[Round]:
    """With nothing else left, frees a round that somebody has leased but has not been sent yet."""
    unsent = held_by_others(study, annotator).filter(pk__gt=F("annotator__sent"))
    while last := unsent.order_by("-item__round").values_list("annotator", "item__round").first():
        # Until they are locked, their browser may still be sent these.
        lock_annotators(Annotator.objects.filter(pk=last[0]))
        if given_up := dict(
            unsent.filter(annotator=last[0], item__round=last[1]).values_list("pk", "item")[:room]
        ):
            Judgment.objects.filter(pk__in=given_up).delete()
            Item.objects.filter(pk__in=given_up.values()).update(taken=F("taken") - 1)
            return [[Candidate(item_id, last[1]) for item_id in sorted(given_up.values())]]
    return []


def _fair_share(study: Study, annotator: Annotator, held: int) -> int:
    """About how many more items they will get, if all who are rating now go on to the end."""
    unseen: int = study.details["items"] + len(study.protocol.checks) - annotator.answered - held
    if study.asks_everyone:
        return unseen
    people = study.annotators.filter(kind=Annotator.Kind.HUMAN, excluded=False).exclude(pk=annotator.pk)
    others = people.aggregate(answered=Sum("answered", default=0), rating=Count("pk", filter=Q(holding=True)))
    left = study.details["items"] * study.judgments - others["answered"] - annotator.answered
    sharing = others["rating"] + 1 if others["rating"] >= study.judgments else 1
    return min(unseen, ceil(left / sharing) - held)


def _checks_due(study: Study, annotator: Annotator, progress: float) -> list[Candidate]:
    """Attention checks are spread evenly over the items that an annotator is expected to get."""
    if not (count := len(study.protocol.checks)):
        return []
    unmet = list(study.items.filter(~_has_met(annotator), role=Item.Role.CHECK).values_list("pk", "round"))
    due = min(count, ceil(count * progress)) - (count - len(unmet))
    return _random.sample([Candidate(*each) for each in unmet], max(0, min(due, HAND // 4)))


def _to_swap(item_ids: list[int]) -> set[int]:
    """Each pair is shown the way round that it has been shown less often."""
    lean = Counter[int]()
    holding = Judgment.objects.filter(
        item__in=item_ids, status__in=(Status.LEASED, Status.COUNTED), annotator__kind=Annotator.Kind.HUMAN
    )
    for item_id, swapped in holding.values_list("item", "swapped"):
        lean[item_id] += 1 if swapped else -1
    items = Item.objects.filter(pk__in=item_ids).values_list("pk", "starts_swapped")
    return {pk for pk, starts_swapped in items if (lean[pk] < 0 if lean[pk] else starts_swapped)}
