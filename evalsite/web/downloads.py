from io import BytesIO

from django.http import FileResponse, Http404

from evalsite.tables.table import Table
from evalsite.tables.writing import TABLE_FORMATS, table_bytes


def download(content: bytes, name: str) -> FileResponse:
    response = FileResponse(BytesIO(content), as_attachment=True, filename=name)
    response.block_size = 1 << 20
    return response


def table_download(table: Table, format: str) -> FileResponse:
    if format not in TABLE_FORMATS:
        raise Http404
    return download(table_bytes(table, format), f"{table.name}.{format}")
