"""What a file to import holds. Everything is read and checked here, before anything is stored."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from evalsite.datasets.corpora import CORPORA
from evalsite.datasets.corpora.dailydialog import is_companion
from evalsite.datasets.layouts import FIELDS, UNNAMED, Responses, read_responses, read_splits, split_in_name
from evalsite.emotions import EMODS_EMOTIONS, emotion_name
from evalsite.errors import UserError
from evalsite.tables.reading import TEXT_READERS, WORKBOOK_SUFFIXES, read_table
from evalsite.tables.table import Table
from evalsite.tables.text import plain_name
from evalsite.wording import quoted

MAX_EMOTIONS = 100


@dataclass(frozen=True)
class Reading:
    """What the researcher said about the files."""

    renames: Sequence[str] | None = None
    encoding: str | None = None
    sheet: str | None = None
    split: str | None = None
    system: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Content:
    """A table whose emotions and splits are spelled as they are stored."""

    table: Table
    kind: str
    """`dialogues`, `sentences`, `pairs` (posts with people's replies) or `responses`."""
    notes: list[str]
    responses: Responses | None = None

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for header, cells in sorted(self.table.columns.items()):
            digest.update("\0".join((header, *cells)).encode())
        digest.update("\0".join(self.responses.systems if self.responses else ()).encode())
        return digest.hexdigest()


def label_meanings(given: Sequence[str] | None) -> dict[str, str]:
    """From `0=neutral,1=joy`, or `emods` for that paper's ids."""
    if list(given or ()) == ["emods"]:
        return {str(number): name for number, name in enumerate(EMODS_EMOTIONS)}
    pairs = [meaning.partition("=") for meaning in given or ()]
    if not all(label and name for label, _, name in pairs):
        raise UserError("--labels takes LABEL=EMOTION pairs, such as 0=neutral,1=joy, or the word emods.")
    return {emotion_name(label): emotion_name(name) for label, _, name in pairs}


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the tables and corpus files in it."""
    files = []
    for path in paths:
        files += sorted(filter(_is_importable, path.rglob("*"))) if path.is_dir() else [path]
    if not (files := [path for path in files if not is_companion(path)]):
        raise UserError(f"{paths[0].name} holds no dialogues or responses; name the files to import.")
    return files


def _is_importable(path: Path) -> bool:
    tables = {*TEXT_READERS, *WORKBOOK_SUFFIXES} - {".txt"}
    known = plain_name(path).suffix in tables or any(import_module(name).recognises(path) for name in CORPORA)
    return known and path.is_file() and not path.name.startswith((".", "~"))


def read_content(path: Path, reading: Reading) -> Content:
    table, notes = _read(path, reading)
    _settle_emotions(table, reading.labels)
    _settle_splits(table, reading.split, path.name)
    if reading.system:
        table.columns["system"] = [reading.system] * len(table)
    kind = _kind(table)
    if kind == "dialogues" and "" in (keys := [key.strip() for key in table["dialogue"]]):
        raise table.refusal(keys.index(""), "the dialogue is empty; give every turn its dialogue's id.")
    if kind != "responses":
        return Content(table, kind, notes)
    responses = read_responses(table)
    if UNNAMED in responses.systems:
        name = path.name.partition(".")[0]
        responses.systems = {name: responses.systems[UNNAMED]}
        notes.append(f"{path.name} has no system column, so its responses are named {name}.")
    return Content(table, kind, notes, responses)


def _read(path: Path, reading: Reading) -> tuple[Table, list[str]]:
    for corpus in map(import_module, CORPORA):
        if corpus.recognises(path):
            table, notes = corpus.read(path, reading.encoding)
            return table, notes
    table = read_table(path, FIELDS, renames=reading.renames, encoding=reading.encoding, sheet=reading.sheet)
    if "label" in table and "emotion" not in table:
        table.columns["emotion"] = table.columns.pop("label")
    return table, []


def _kind(table: Table) -> str:
    if "dialogue" in table and "response" not in table and "text" not in table and "post" in table:
        table.columns["text"] = table.columns.pop("post")  # A column of turns may be headed `message`.
    if "text" in table and "post" not in table and "response" not in table:
        return "dialogues" if "dialogue" in table else "sentences"
    if "post" not in table and "response" not in table:
        table.require("text" if "dialogue" in table else "post")
    table.require("post")
    if "response" in table and not any(table.get("system")) and not any(table.get("reference")):
        table.columns["reference"] = table.columns.pop("response")
        return "pairs"
    return "pairs" if "reference" in table and table.columns.keys() <= FIELDS.keys() - {"response"} else "responses"


def _settle_emotions(table: Table, meanings: Mapping[str, str]) -> None:
    typed = table.get("emotion")
    names = {cell: meanings.get(emotion_name(cell), emotion_name(cell)) for cell in dict.fromkeys(typed)}
    for cell, name in names.items():
        if name.lstrip("-").replace(".", "", 1).isdigit():
            raise table.refusal(
                typed.index(cell),
                f"the emotion is the number {name}; say what the numbers mean, as in --labels 0=neutral,1=joy.",
            )
    if len(set(names.values())) > MAX_EMOTIONS:
        raise UserError(
            f"{table.name} has over {MAX_EMOTIONS} different emotions, such as {quoted(max(names, key=len))}; "
            "choose the right column with --column emotion=HEADER."
        )
    table.columns["emotion"] = list(map(names.__getitem__, typed))


def _settle_splits(table: Table, chosen: str | None, file_name: str) -> None:
    if chosen or not any(table.get("split")):
        table.columns["split"] = [chosen or split_in_name(file_name)] * len(table)
    else:
        table.columns["split"] = read_splits(table)
