"""The Chit-Chat Challenge dataset of Brigham Young University, as its `chitchat-dataset` package has it."""

import json
import re
from pathlib import Path

from evalsite.datasets.corpora.reading import Reading
from evalsite.errors import UserError
from evalsite.tables.table import Table
from evalsite.tables.text import read_text

_OPENING = re.compile(r'\{\s*"[0-9a-f-]{36}"\s*:\s*\{\s*"(messages|prompt|ratings|start)"')


def recognises(path: Path, opening: str) -> bool:
    return bool(_OPENING.match(opening))


def read(path: Path, reading: Reading) -> tuple[Table, list[str]]:
    """Each message is a turn. Senders' ids become letters, since they would link one person's chats."""
    text, rows = read_text(path, reading.encoding), []
    try:
        for number, conversation in enumerate(json.loads(text).values(), 1):
            speakers: dict[str, str] = {}
            for message in (message for turn in conversation["messages"] for message in turn):
                speaker = speakers.setdefault(message["sender"], chr(ord("A") + len(speakers)))
                rows.append((str(number), speaker, message["text"].strip()))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UserError(
            f"{path.name} is not a whole ChitChat file; install chitchat-dataset again."
        ) from error
    return Table.from_rows(path.name, ("dialogue", "speaker", "text"), rows), []
