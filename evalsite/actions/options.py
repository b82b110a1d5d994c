"""The words in which an action declares its options and its result.

    def generate(
        system: Annotated[str, Option("The system to run.", positional=True, choices=system_names)],
        posts: Annotated[int | None, Option("How many posts.", minimum=1)] = None,
    ) -> Outcome: ...

An option is a `str`, `int`, `float`, `bool`, `Literal[...]`, `Path` or `Path | str`, a list of one
of these, or `X | None`. A `Path` is a file on the command line and an upload on a page. `Path | str`
is such a file or a stored name. An action never opens a `str`, so no page can name a server path.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class Option:
    help: str
    positional: bool = False
    flags: tuple[str, ...] = ()
    """Instead of `--its-name`."""
    label: str = ""
    """On a page, instead of its name."""
    choices: Callable[[], Iterable[str]] | None = None
    """What a page offers. The action looks the name up itself, and refuses an unknown one."""
    minimum: float | None = None
    maximum: float | None = None
    commas: bool = True
    """A list may be typed as `a,b` as well as by repeating the flag."""
    advanced: bool = False
    """Folded away on a page."""
    command_only: bool = False
    members_only: bool = False
    """Refused to a viewer, in an action that only reads."""


@dataclass(frozen=True)
class Outcome:
    """What an action did, where its result is neither a `Report` nor a `Table`."""

    message: str
    url: str = ""
    """The page that shows the result."""


Columns = Annotated[
    list[str] | None,
    Option(
        "FIELD=HEADER, such as post=Question, for a column under a name of your own.",
        flags=("--column",),
        label="Columns",
        commas=False,
        advanced=True,
    ),
]
Encoding = Annotated[
    str | None, Option("The file's encoding, such as gb18030. Detected by default.", advanced=True)
]
Sheet = Annotated[str | None, Option("The sheet to read, in a workbook with several.", advanced=True)]
