"""Systems talking to each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from evalsite import progress
from evalsite.errors import UserError
from evalsite.systems import Request, Status, System
from generators.asking import CONTEXT_TURNS
from generators.chat.transcripts import Turn, turn


@dataclass(frozen=True)
class Speaker:
    name: str
    system: System
    emotions: Sequence[str]
    """Each of its turns is asked for one of these, at random."""


def talk(openings: Sequence[str], speakers: Sequence[Speaker], turns: int, seed: int) -> list[list[Turn]]:
    """The first speaker answers the opening, which counts as the second's turn.

    All conversations advance together, so that each turn is one batch. An empty reply ends one.
    """
    draw = Random(seed)
    conversations = going = [[turn(speakers[1].name, opening)] for opening in openings]
    for number in range(turns - 1):
        progress.report("Talking", number / (turns - 1))
        speaker = speakers[number % 2]
        requests = [_request(so_far, draw.choice(speaker.emotions)) for so_far in going]
        replies = speaker.system.respond(requests, seed=draw.getrandbits(31))
        for so_far, request, reply in zip(going, requests, replies, strict=True):
            if reply.status == Status.FAILED:
                raise UserError(f"{speaker.name} gave no reply ({reply.text}); repeat the command.")
            if reply.text:
                so_far.append(turn(speaker.name, reply.text, request.emotion))
        if not (going := [so_far for so_far in going if len(so_far) == number + 2]):
            break
    return conversations


def _request(so_far: list[Turn], emotion: str) -> Request:
    *context, post = (each["text"] for each in so_far[-CONTEXT_TURNS - 1 :])
    return Request(post, emotion, context)
