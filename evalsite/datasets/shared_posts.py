"""Sheets that people keep by hand do not repeat a post exactly on each system's row. This finds it anyway."""

from collections import defaultdict

from evalsite.tables.table import Table
from evalsite.wording import counted

Cells = tuple[str, ...]


def spaced(text: str) -> str:
    return " ".join(text.split())


def share_posts(table: Table, references: list[str], names: list[str], emotions: list[str]) -> list[str]:
    """Rewrites the table so that the rows of one post agree. Returns notes on what had to be assumed."""
    systems = len(set(names))
    said = [column for column in ("context", "post") if column in table]
    if systems < 2 or "post" not in table or _all_answered(table, ["id", *said, *references], names):
        return []
    notes = []
    if "id" in table and _numbers_rows(table, said, names):
        del table.columns["id"]
        notes.append(f"Each row of {table.name} has its own id, so posts were matched by their text.")
    naming = [column for column in ("id", *said) if column in table]
    if filled := _fill_down(table, [*naming, *references], list(zip(names, emotions, strict=True))):
        notes.append(f"In {table.name}, {counted(filled, 'row')} without a post took the one above.")
    for column in (*said, *references):
        first: dict[str, str] = {}
        table.columns[column] = [first.setdefault(spaced(cell), cell) for cell in table[column]]
    if references:
        _lend_references(table, _rows(table, naming), references, names)
    return notes


def _rows(table: Table, columns: list[str]) -> list[Cells]:
    return list(zip(*(table[column] for column in columns if column in table), strict=True))


def _all_answered(table: Table, columns: list[str], names: list[str]) -> bool:
    posts = _rows(table, columns)
    return len(set(posts)) * len(set(names)) == len(set(zip(posts, names, strict=True)))


def _numbers_rows(table: Table, said: list[str], names: list[str]) -> bool:
    """No two rows share an id, though most posts were answered by several systems."""
    posts = _rows(table, said)
    shared = 2 * len(set(zip(posts, names, strict=True))) >= 3 * len(set(posts))
    return shared and len(set(table["id"]) - {""}) == len(table)


def _fill_down(table: Table, columns: list[str], askings: list[tuple[str, str]]) -> int:
    """Merged cells hold their text in the top row only. Returns how many rows were filled."""
    filled, answered = 0, set[tuple[str, str]]()
    for row, (cells, asking) in enumerate(zip(_rows(table, columns), askings, strict=True)):
        if any(cells) or asking in answered:
            answered = set()
        elif row and table["post"][row - 1]:
            filled += 1
            for column in columns:
                table[column][row] = table[column][row - 1]
        answered.add(asking)
    return filled


def _lend_references(table: Table, posts: list[Cells], columns: list[str], names: list[str]) -> None:
    """To the systems whose rows give none for a post, if the other rows agree on them."""
    given: dict[Cells, set[Cells]] = defaultdict(set)
    givers = set()
    for post, references, name in zip(posts, _rows(table, columns), names, strict=True):
        if any(map(str.strip, references)):
            given[post].add(references)
            givers.add((post, name))
    for row, (post, name) in enumerate(zip(posts, names, strict=True)):
        if (post, name) not in givers and len(given[post]) == 1:
            for column, reference in zip(columns, min(given[post]), strict=True):
                table[column][row] = reference
