"""The NRC and DUTIR lexicons are no datasets. Whoever imports one is told the command that stores it."""

import re
from pathlib import Path
from typing import NoReturn

from evalsite.datasets.corpora.reading import Reading
from evalsite.errors import UserError

_OPENING = re.compile(r"NRC Word-Emotion|词语[,\t] ?词性种类|\w+\tanger\t[01]\s+\w+\tanticipation\t[01]")


def recognises(path: Path, opening: str) -> bool:
    return bool(_OPENING.match(opening))


def read(path: Path, reading: Reading) -> NoReturn:
    raise UserError(f"{path.name} is a lexicon; store it with `train lexicon NAME --lexicon {path.name}`.")
