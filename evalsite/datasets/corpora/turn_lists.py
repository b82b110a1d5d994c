"""JSON or JSON Lines with a dialogue in each item: `{"id", "utterances"}`, or just the list of its turns.

RealPersonaChat, the multi-party chat corpus and LCCC are published so. A turn is a text, or a record of one.
"""

import re
from pathlib import Path
from typing import Any

from evalsite.datasets.corpora.lccc import without_character_spacing
from evalsite.datasets.corpora.reading import Reading
from evalsite.errors import UserError
from evalsite.tables.json_values import json_values
from evalsite.tables.records import cell_text
from evalsite.tables.table import Table
from evalsite.tables.text import Text, plain_name

_RECORDS = re.compile(r'[\[{].*?(?<!\\)"utterances"\s*:\s*\[', re.DOTALL)
_LISTS = re.compile(r'\[\s*\[\s*"|\[\s*".*\]\s*\n\s*\[')


def recognises(path: Path, opening: str) -> bool:
    is_json = plain_name(path).suffix in (".json", ".jsonl", ".ndjson")
    return is_json and bool(_RECORDS.match(opening) or _LISTS.match(opening))


def read(path: Path, reading: Reading) -> tuple[Table, list[str]]:
    table = Table(
        path.name, {"dialogue": [], "speaker": [], "text": [], "emotion": []}, numbers := list[int]()
    )
    dialogues, speakers, texts, emotions = table.columns.values()
    keys: set[str] = set()
    for number, dialogue in json_values(Text.of(path, reading.encoding)):
        record = dialogue if isinstance(dialogue, dict) else {"utterances": dialogue}
        turns = list(map(_turn, found)) if isinstance(found := record.get("utterances"), list) else [None]
        key = _name(record, "id", "dialogue_id") or str(number)
        keys.add(key := f"{key} (row {number})" if key in keys else key)
        for turn in turns:
            if turn is None:
                raise UserError(
                    f'{path.name}, row {number}: expected "utterances", a list of texts; mend it.'
                )
            dialogues.append(key)
            numbers.append(number)
            speakers.append(turn[0])
            texts.append(turn[1])
            emotions.append(turn[2])
    return table, without_character_spacing(table)


def _turn(utterance: Any) -> tuple[str, str, str] | None:
    match utterance:
        case str():
            return "", utterance, ""
        case {"text": str(text)}:
            return _name(utterance, "speaker", "interlocutor_id"), text, _name(utterance, "emotion")
    return None


def _name(record: dict[str, Any], *keys: str) -> str:
    values = (record.get(key) for key in keys)
    return next((cell_text(value).strip() for value in values if isinstance(value, str | int | float)), "")
