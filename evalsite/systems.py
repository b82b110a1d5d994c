"""What every dialogue system offers, whether it is trained here or hosted elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Request:
    post: str
    emotion: str = ""
    context: Sequence[str] = ()


class System(Protocol):
    @property
    def emotions(self) -> Sequence[str]:
        """The emotions that it can be asked for; empty if it takes no emotion."""

    def respond(self, requests: Sequence[Request], *, search: str | None, seed: int) -> Iterator[str]:
        """One response for each request, in order, as text that a person could have typed."""
