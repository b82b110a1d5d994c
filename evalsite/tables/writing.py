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
_CUT_SHORT = -2
"""What XlsxWriter returns for a text of over 32,767 characters."""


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
                if number >= _SHEET_ROWS:
                    raise UserError(
                        f"A sheet holds {_SHEET_ROWS:,} rows, and this has more; export it as CSV."
                    )
                style = None if number else bold
                for position, cell in enumerate(row):
                    if not isinstance(cell, str):
                        if cell is not None:
                            sheet.write_number(number, position, cell, style)
                    elif cell and sheet.write_string(number, position, cell, style) == _CUT_SHORT:
                        raise UserError(
                            f"Row {number + 1} has a text too long for a sheet's cell; export it as CSV."
                        )
    return content.getvalue()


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
