"""Which rounds make a hand, and in what order an annotator meets its items. No Django here."""

from collections.abc import Iterable
from itertools import groupby, zip_longest
from random import Random
from typing import NamedTuple

HAND = 16
"""Items that are leased at a time, at least. A hand holds whole rounds."""
FEWEST_ROUNDS = 3
"""So that one post's responses need not follow each other."""


class Candidate(NamedTuple):
    id: int
    round: int


Round = list[Candidate]


def in_rounds(candidates: Iterable[Candidate]) -> list[Round]:
    """`candidates` come in the order of their rounds."""
    return [list(members) for _, members in groupby(candidates, key=lambda each: each.round)]


def choose_rounds(rounds: list[Round], random: Random | None, room: int) -> list[Round]:
    """In turn the earliest round, so that items get finished, and any other, so that orders differ.

    Without `random`, strictly the earliest. Only a quota, `room`, can cut a round short.
    """
    left, hand, size = list(rounds), list[Round](), 0
    while left and size < room and (size < HAND or len(hand) < FEWEST_ROUNDS):
        members = left.pop(random.randrange(len(left)) if random and len(hand) % 2 else 0)
        if len(members) > room - size:
            members = (random or Random()).sample(members, room - size)
        hand.append(members)
        size += len(members)
    return hand


def shuffled(hand: list[Round], random: Random) -> list[Candidate]:
    """A random Latin square: each pass has every post once, and the systems as evenly as it can.

    So one who stops in the middle of a hand has favoured no system.
    """
    widest = max(map(len, hand), default=0)
    places = random.sample(range(widest), widest)
    rows = []
    for shift, members in enumerate(random.sample(hand, len(hand))):
        row = [members[place] for place in places if place < len(members)]
        rows.append(row[shift % len(row) :] + row[: shift % len(row)])
    order: list[Candidate] = []
    for column in zip_longest(*rows):
        one_pass = [each for each in column if each]
        random.shuffle(one_pass)
        if order and one_pass[0].round == order[-1].round:
            one_pass.reverse()
        order += one_pass
    return order
