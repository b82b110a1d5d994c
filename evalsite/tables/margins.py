"""Rows at the edges of a hand-kept sheet that hold no data: units below the header, and totals at the end."""

import re

from evalsite.tables.headers import spelling
from evalsite.tables.table import Table

_NUMBER = r"[-+−]?\d*[.,]?\d+"
_UNIT = re.compile(
    rf"[(\[]?(?:{_NUMBER} ?(?:[-–/]|to|\.\.) ?{_NUMBER}|y(?:es)?/no?|%|-|m?s|sec(?:ond)?s?|min(?:ute)?s?"
    r"|points?|words|tokens|chars|text|string|int(?:eger)?|float|number|name|id|label|required|optional)"
    r"[)\]]?",
    re.IGNORECASE,
)
_FIGURE = re.compile(rf"{_NUMBER}(?:[.,]\d+)* ?%?|#[A-Z/0]+[!?]?")
_SUMMARY = re.compile(
    "(?:grand)?totals?|sum|count|mean|average|avg|median|sd|std|stdev|min|max|合计|总计|合計|平均"
)
_MOST_SUMMARIES = 8


def drop_margins(table: Table) -> list[str]:
    """Returns a note for each row that it leaves out."""
    notes = []
    if len(table) > 1 and _gives_units(table):
        notes.append(f"Row {table.row_number(0)} of {table.name} gives the columns' units, and is left out.")
        table.drop_row(0)
    for _ in range(min(_MOST_SUMMARIES, len(table) - 1)):
        if not _sums_up(table):
            break
        last = len(table) - 1
        notes.append(f"Row {table.row_number(last)} of {table.name} sums up the others, and is left out.")
        table.drop_row(last)
    return notes


def _gives_units(table: Table) -> bool:
    """Every cell is a unit, a range or a remark in brackets, and the cell below it is none of these."""
    pairs = [(first, cells[1].strip()) for cells in table.columns.values() if (first := cells[0].strip())]
    return any(_UNIT.fullmatch(first) for first, _ in pairs) and all(
        _is_unit(first) and not _is_unit(second) for first, second in pairs
    )


def _is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell) or re.fullmatch(r"\([^()]*\)", cell))


def _sums_up(table: Table) -> bool:
    """A word such as Total, which its column has nowhere else, with only figures beside it."""
    filled = [cells for cells in table.columns.values() if cells[-1].strip()]
    if len(filled) < 2 or not _SUMMARY.fullmatch(spelling(word := filled[0][-1])):
        return False
    # A rated or labelled text may be the one word "mean".
    is_data = filled[0] is table.columns.get("text") or table.get("rater")[-1].strip() not in (
        "",
        word.strip(),
    )
    figures = all(_FIGURE.fullmatch(cells[-1].strip()) for cells in filled[1:])
    return figures and not is_data and filled[0].count(word) == 1
