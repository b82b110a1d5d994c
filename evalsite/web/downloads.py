from io import BytesIO
from typing import IO

from django.http import FileResponse, Http404

from evalsite.tables.table import Table
from evalsite.tables.writing import TABLE_FORMATS, table_bytes

QUICK_ROWS = 50_000
"""More rows hold a web process for seconds, and several times as long in a workbook as in CSV."""


def download(content: bytes | IO[bytes], name: str) -> FileResponse:
    file = BytesIO(content) if isinstance(content, bytes) else content
    response = FileResponse(file, as_attachment=True, filename=name)
    response.block_size = 1 << 20
    return response


def is_large(rows: int) -> bool:
    return rows > QUICK_ROWS


def table_formats(rows: int) -> list[tuple[str, str]]:
    """With their names, the best first. A spreadsheet program takes `=1+1` in a CSV file for a formula."""
    excel, csv, lines = ("xlsx", "Excel"), ("csv", "CSV"), ("jsonl", "JSON Lines")
    return [csv, lines, excel] if is_large(rows) else [excel, csv, lines]


def table_download(table: Table, format: str = "") -> FileResponse:
    format = format or table_formats(len(table))[0][0]
    if format not in TABLE_FORMATS:
        raise Http404
    return download(table_bytes(table, format), f"{table.name}.{format}")
