from io import BytesIO

from django.http import FileResponse, Http404

from evalsite.tables.table import Table
from evalsite.tables.writing import TABLE_FORMATS, table_bytes

QUICK_WORKBOOK_ROWS = 50_000
"""A workbook takes several times as long to write as CSV."""


def download(content: bytes, name: str) -> FileResponse:
    response = FileResponse(BytesIO(content), as_attachment=True, filename=name)
    response.block_size = 1 << 20
    return response


def table_formats(rows: int) -> list[tuple[str, str]]:
    """With their names, the best first. A spreadsheet program takes `=1+1` in a CSV file for a formula."""
    excel, csv, lines = ("xlsx", "Excel"), ("csv", "CSV"), ("jsonl", "JSON Lines")
    return [excel, csv, lines] if rows <= QUICK_WORKBOOK_ROWS else [csv, lines, excel]


def table_download(table: Table, format: str = "") -> FileResponse:
    format = format or table_formats(len(table))[0][0]
    if format not in TABLE_FORMATS:
        raise Http404
    return download(table_bytes(table, format), f"{table.name}.{format}")
