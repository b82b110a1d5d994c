"""The labelled Weibo pairs of ECM (Zhou et al. 2018), NLPCC 2017 and EACM.

A pair is `[[post, id, ...], [response, id, ...]]`, or has a list of such responses. The ids are ECM's six.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalsite.datasets.corpora.reading import LABEL_PRESETS, Reading
from evalsite.errors import UserError
from evalsite.tables.json_values import json_values
from evalsite.tables.table import Table
from evalsite.tables.text import Text

_OPENING = re.compile(r'(\[\s*){2,3}"([^"\\]|\\.)*"\s*,\s*\d')
_IDS = LABEL_PRESETS["emods"]


def recognises(path: Path, opening: str) -> bool:
    return bool(_OPENING.match(opening))


def read(path: Path, reading: Reading) -> tuple[Table, list[str]]:
    table = Table(path.name, {"post": [], "response": [], "emotion": []})
    posts, responses, emotions = table.columns.values()
    for number, pair in json_values(Text.of(path, reading.encoding)):
        if not (found := list(_rows(pair))):
            raise UserError(f"{path.name}, row {number}: expected [[post, id], [response, id]]; mend it.")
        for post, response, label in found:
            posts.append(post)
            responses.append(response)
            emotions.append(label if label in reading.labels else _IDS.get(label, label))
    note = f"The ids in {path.name} were read as ECM has them: {', '.join(map('='.join, _IDS.items()))}."
    return table, [] if reading.labels.keys() & _IDS.keys() else [note]


def _rows(pair: Any) -> Iterator[tuple[str, str, str]]:
    match pair:
        case [[str(post), *_], [str(response), int(label), *_]]:
            yield post, response, str(label)
        case [[str(post), *_], [*responses]] if all(map(_is_response, responses)):
            yield from ((post, response[0], str(response[1])) for response in responses)


def _is_response(value: Any) -> bool:
    return isinstance(value, list) and [type(part) for part in value[:2]] == [str, int]
