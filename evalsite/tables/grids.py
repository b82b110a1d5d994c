"""From the rows of a sheet, as people keep them, to a table."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from operator import itemgetter

from evalsite.errors import UserError
from evalsite.tables import limits
from evalsite.tables.headers import Headers
from evalsite.tables.table import Table
from evalsite.wording import quoted

Grid = list[list[str]]


def table_of_grid(name: str, grid: Grid, headers: Headers) -> Table:
    """Drops a title, empty rows, empty columns and repeats of the header."""
    numbers: Sequence[int] = range(1, len(grid) + 1)
    filled = list(map(bool, map(str.strip, map("".join, grid))))
    if not all(filled):
        grid, numbers = list(compress(grid, filled)), list(compress(numbers, filled))
    if not grid:
        raise UserError(f"{name} is empty; give a file with a header row and some rows below it.")
    start = headers.find(grid)
    header, rows, numbers = grid[start], grid[start + 1 :], numbers[start + 1 :]
    if len(header) > limits.MAX_COLUMNS:
        raise UserError(f"{name} has more than {limits.MAX_COLUMNS:,} columns; keep one row per record.")
    if len(header) > 1 and header in rows:
        kept = [row != header for row in rows]
        rows, numbers = list(compress(rows, kept)), list(compress(numbers, kept))
    _square(name, rows, numbers, len(header))
    columns = [list(map(itemgetter(index), rows)) for index in range(len(header))]
    return named_table(name, header, columns, headers, numbers)


def _square(name: str, rows: Grid, numbers: Sequence[int], width: int) -> None:
    if set(map(len, rows)) <= {width}:
        return
    for row, number in zip(rows, numbers, strict=True):
        if "".join(row[width:]).strip():
            raise UserError(
                f"{name}, row {number}: {len(row)} cells stand under {width} headers; "
                "put quotes around any text that holds the separator."
            )
        row += [""] * (width - len(row))


def named_table(
    name: str, header: Sequence[str], columns: Grid, headers: Headers, numbers: Sequence[int] = ()
) -> Table:
    """A column without a header is called `column N`, unless it is empty or a DataFrame's index."""
    named = [
        (title or f"column {position}", cells)
        for position, (title, cells) in enumerate(zip(headers.names(name, header), columns, strict=True), 1)
        if title or (any(cells) and not (position == 1 and _is_row_index(cells)))
    ]
    for title, count in Counter(title for title, _ in named).items():
        if count > 1:
            raise UserError(f"{name} has {count} columns headed {quoted(title)}; rename all but one.")
    table = Table(name, dict(named), numbers)
    if not len(table):
        raise UserError(f"{name} has a header but no rows; add some below it.")
    return table


def _is_row_index(cells: Sequence[str]) -> bool:
    return all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)


def check_cells(table: Table) -> Table:
    """For formats whose parser does not itself refuse long cells, NULs and halves of characters."""
    limits.check_rows(table.name, len(table))
    for header, cells in table.columns.items():
        if max(map(len, cells)) > limits.MAX_CELL_LENGTH:
            index = max(range(len(cells)), key=lambda index: len(cells[index]))
            raise table.refusal(
                index, f"{header} has over {limits.MAX_CELL_LENGTH:,} characters; shorten it."
            )
        if not _is_storable("".join(cells)):
            index = next(index for index, cell in enumerate(cells) if not _is_storable(cell))
            raise table.refusal(
                index, f"{header} holds a NUL or half of a character, such as a cut emoji; remove it."
            )
    return table


def _is_storable(text: str) -> bool:
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False
