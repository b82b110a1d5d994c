"""The one reader of tables. Known headers come back under their field's name, and others as typed."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evalsite.tables.delimited import read_delimited
from evalsite.tables.headers import Fields, Headers
from evalsite.tables.records import read_json, table_of_data
from evalsite.tables.table import Table
from evalsite.tables.text import plain_name, read_bytes, read_text

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT_READERS = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
}


def read_table(
    path: Path,
    fields: Fields,
    *,
    renames: Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    headers, suffix = Headers(fields, renames), plain_name(path).suffix
    with without_cycle_collection():
        if suffix in WORKBOOK_SUFFIXES:
            from evalsite.tables.workbooks import read_workbook

            return read_workbook(path.name, read_bytes(path), headers, sheet)
        return TEXT_READERS.get(suffix, read_delimited)(path.name, read_text(path, encoding), headers)


def table_from(data: Any, fields: Fields, renames: Iterable[str] | None = None) -> Table:
    """From a DataFrame, a list of dicts or a dict of lists."""
    return table_of_data("the data", data, Headers(fields, renames))


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Millions of new rows hold no cycles, but searching them for some takes most of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
