"""The one writer of tables. What it writes, the reader gives back unchanged."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain

from evalsite.errors import UserError
from evalsite.tables.table import Table

Rows = Iterable[Sequence[str | int | float | None]]

_SHEET_ROWS = 1_048_576
_SHEET_CELL_LENGTH = 32_767


def delimited_bytes(rows: Rows, separator: str = ",") -> bytes:
    with io.TextIOWrapper(content := io.BytesIO(), "utf-8", newline="") as text:
        csv.writer(text, delimiter=separator).writerows(rows)
        text.flush()
        return content.getvalue()


def workbook_bytes(sheets: Mapping[str, Rows]) -> bytes:
    """Text is written as text, so `=1+1` is no formula and `007` no number."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for title, rows in sheets.items():
            sheet = workbook.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, 40, 18)
            for number, row in enumerate(rows):
                _check_fits_sheet(number, row)
                for position, cell in enumerate(row):
                    if cell is not None and cell != "":
                        write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                        write(number, position, cell, None if number else bold)
    return content.getvalue()


def _check_fits_sheet(number: int, row: Sequence[object]) -> None:
    if number >= _SHEET_ROWS:
        raise UserError(f"A sheet holds {_SHEET_ROWS:,} rows, and this has more; export it as CSV.")
    if any(isinstance(cell, str) and len(cell) > _SHEET_CELL_LENGTH for cell in row):
        raise UserError(f"Row {number + 1} has a text too long for a sheet's cell; export it as CSV.")


def _with_header(table: Table) -> Rows:
    return chain([list(table.columns)], table.rows())


def _json_records(table: Table) -> list[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return [encode(dict(zip(table.columns, row, strict=True))) for row in table.rows()]


def _delimited(table: Table, separator: str) -> bytes:
    return delimited_bytes(_with_header(table), separator)


TABLE_FORMATS: dict[str, Callable[[Table], bytes]] = {
    "csv": partial(_delimited, separator=","),
    "tsv": partial(_delimited, separator="\t"),
    "xlsx": lambda table: workbook_bytes({"data": _with_header(table)}),
    "json": lambda table: ("[\n" + ",\n".join(_json_records(table)) + "\n]\n").encode(),
    "jsonl": lambda table: "".join(record + "\n" for record in _json_records(table)).encode(),
}


def table_bytes(table: Table, format: str) -> bytes:
    return TABLE_FORMATS[format](table)
