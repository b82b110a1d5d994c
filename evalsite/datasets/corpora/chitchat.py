"""The Chit-Chat Challenge dataset of Brigham Young University, as its `chitchat-dataset` package has it."""

import json
import re
from pathlib import Path

from evalsite.errors import UserError
from evalsite.tables.grids import check_cells
from evalsite.tables.table import Table
from evalsite.tables.text import read_text

_OPENING = re.compile(rb'\s*\{\s*"[0-9a-f-]{36}"\s*:\s*\{\s*"(messages|prompt|ratings|start)"')


def recognises(path: Path) -> bool:
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_OPENING.match(file.read(200)))


def read(path: Path, encoding: str | None) -> tuple[Table, list[str]]:
    """Each message is a turn. Senders' ids become letters, since they would link one person's chats."""
    text, rows = read_text(path, encoding), []
    try:
        for number, conversation in enumerate(json.loads(text).values(), 1):
            speakers: dict[str, str] = {}
            for message in (message for turn in conversation["messages"] for message in turn):
                speaker = speakers.setdefault(message["sender"], chr(ord("A") + len(speakers)))
                rows.append((str(number), speaker, message["text"].strip()))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path.name} is not a whole ChitChat file; install chitchat-dataset again.") from error
    return check_cells(Table.from_rows(path.name, ("dialogue", "speaker", "text"), rows)), []
