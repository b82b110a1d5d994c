"""Options that several actions share."""

from typing import Annotated

from evalsite.actions.options import Option
from generators.stored import system_names

SystemName = Annotated[str, Option("A trained or connected system.", positional=True, choices=system_names)]
Search = Annotated[
    str | None, Option("greedy, beam, diverse or nucleus. By default the system's own.", advanced=True)
]
Seed = Annotated[
    int, Option("The same seed gives the same result.", minimum=0, maximum=2**31 - 1, advanced=True)
]
Concurrency = Annotated[
    int | None,
    Option(
        "Requests at once to a hosted system: 16, unless it was connected with another number.",
        minimum=1,
        maximum=1024,
        advanced=True,
    ),
]
