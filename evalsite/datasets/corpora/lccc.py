"""LCCC (Wang et al. 2020) as text: a Weibo dialogue on each line, with tabs between its turns."""

import re
from pathlib import Path

from evalsite.datasets.corpora.reading import Reading
from evalsite.tables.table import Table
from evalsite.tables.text import read_lines

_HAN = "[\u3400-\u9fff]"
_SPACED_CHARACTERS = re.compile(f"{_HAN} {_HAN} {_HAN}")
_WORD = re.compile(f"{_HAN}{{2}}")
_SPACE = re.compile(r"(?<=[^ -~]) | (?=[^ -~])")


def recognises(path: Path, opening: str) -> bool:
    """Its first line is a dialogue, where a table has its header."""
    first = opening.partition("\n")[0]
    return "\t" in first.strip() and bool(_SPACED_CHARACTERS.search(first)) and not _WORD.search(opening)


def read(path: Path, reading: Reading) -> tuple[Table, list[str]]:
    table = Table(path.name, {"dialogue": [], "text": []}, numbers := list[int]())
    for number, line in enumerate(read_lines(path, reading.encoding), 1):
        turns = [turn for turn in line.split("\t") if turn.strip()]
        table["dialogue"].extend([str(number)] * len(turns))
        table["text"].extend(turns)
        numbers += [number] * len(turns)
    return table, without_character_spacing(table)


def without_character_spacing(table: Table) -> list[str]:
    """LCCC spaces every character, which would pass for words. Returns a note if they were closed up."""
    sample = "\n".join(table["text"][:2_000])
    if _WORD.search(sample) or not _SPACED_CHARACTERS.search(sample):
        return []
    table.columns["text"] = [_SPACE.sub("", text) for text in table["text"]]
    return [f"The spaces between the characters of {table.name} were removed."]
