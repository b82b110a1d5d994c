"""DailyDialog (Li et al. 2017): a dialogue on each line, and its labels on that line of a second file."""

import re
from pathlib import Path, PurePosixPath

from evalsite.datasets.corpora.reading import Reading
from evalsite.errors import UserError
from evalsite.tables.table import Table
from evalsite.tables.text import Source, Text, member_source, open_archive, read_lines
from evalsite.wording import counted, listed, quoted

EMOTIONS = dict(
    zip("0123456", ("neutral", "anger", "disgust", "fear", "joy", "sadness", "surprise"), strict=True)
)
_DIALOGUES = re.compile(r"dialogues_(text|train|validation|test)\.txt")
_COMPANIONS = re.compile(r"dialogues_(emotion|act|topic)(_\w+)?\.txt")


def recognises(path: Path, opening: str) -> bool:
    return (
        path.suffix.lower() == ".zip"
        or bool(_DIALOGUES.fullmatch(path.name))
        or opening.partition("\n")[0].rstrip().endswith("__eou__")
    )


def is_companion(path: Path) -> bool:
    """A file of labels, which is read with its dialogues and not by itself."""
    return bool(_COMPANIONS.fullmatch(path.name))


def read(path: Path, reading: Reading) -> tuple[Table, list[str]]:
    if path.suffix.lower() == ".zip":
        return _table(path.name, *_unpack(path, reading.encoding))
    labels = path.with_name(_labels_name(path.name))
    label_lines = read_lines(labels, reading.encoding) if labels != path and labels.exists() else None
    return _table(path.name, read_lines(path, reading.encoding), label_lines)


def _labels_name(dialogues_name: str) -> str:
    return dialogues_name.replace("_text", "").replace("dialogues", "dialogues_emotion")


def _unpack(path: Path, encoding: str | None) -> tuple[list[str], list[str] | None]:
    archive = open_archive(path.name, Source.of(path).whole())
    members = {PurePosixPath(member).name: member for member in archive.namelist()}

    def lines(name: str) -> list[str]:
        return Text(member_source(path.name, archive, members[name]), encoding).lines()

    names = [name for name in members if _DIALOGUES.fullmatch(name)]
    if len(names) != 1:
        raise UserError(f"{path.name} is not one of DailyDialog's zip files; unpack it and import its files.")
    labels_name = _labels_name(names[0])
    return lines(names[0]), lines(labels_name) if labels_name in members else None


def _table(name: str, lines: list[str], label_lines: list[str] | None) -> tuple[Table, list[str]]:
    dialogues = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    labels = (
        [[] for _ in dialogues]
        if label_lines is None
        else [line.split() for line in label_lines if line.strip()]
    )
    if len(labels) != len(dialogues) or not dialogues:
        raise UserError(
            f"{name} has {counted(len(dialogues), 'dialogue')} and {counted(len(labels), 'line')} of labels; "
            "give the two files as they were published."
        )
    rows, numbers, mismatched = [], [], []
    for (number, line), ids in zip(dialogues, labels, strict=True):
        turns = [turn.strip() for turn in line.strip().removesuffix("__eou__").split("__eou__")]
        if unknown := set(ids) - EMOTIONS.keys():
            raise UserError(
                f"{name}, row {number}: the label {quoted(min(unknown))} is not one of 0 to 6; mend it."
            )
        emotions = [EMOTIONS[label] for label in ids]
        if len(emotions) != len(turns):
            mismatched += [str(number)] if emotions else []
            emotions = [""] * len(turns)
        rows += [(str(number), turn, emotion) for turn, emotion in zip(turns, emotions, strict=True)]
        numbers += [number] * len(turns)
    table = Table.from_rows(name, ("dialogue", "text", "emotion"), rows)
    table.row_numbers = numbers
    notes = [f"{name} came without its file of emotions, so it has no labels."] if label_lines is None else []
    if mismatched:
        notes.append(
            f"In {name}, row {listed(mismatched)} has unequal numbers of turns and labels, so it is unlabelled."
        )
    return table, notes
