"""The one reader of tables. Known headers come back under their field's name, and others as typed."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from evalsite.tables.delimited import delimited_rows, read_delimited
from evalsite.tables.headers import Fields, Headers
from evalsite.tables.records import read_json, table_of_data
from evalsite.tables.sources import Source
from evalsite.tables.table import Table
from evalsite.tables.text import Text, plain_name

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

            return read_workbook(path.name, Source.of(path).whole(), headers, sheet)
        text = Text.of(path, encoding)
        # A pipe has no ending to go by.
        unnamed = read_json if text.start(1_000).lstrip().startswith(("{", "[")) else read_delimited
        return TEXT_READERS.get(suffix, unnamed)(text, headers)


def read_grid(path: Path, fields: Fields, encoding: str | None = None) -> Iterable[list[str]]:
    """Every row as it stands, for a published layout whose header is missing or names a column twice."""
    if plain_name(path).suffix in WORKBOOK_SUFFIXES:
        from evalsite.tables.workbooks import workbook_grid

        return workbook_grid(path.name, Source.of(path).whole(), Headers(fields), None)
    return delimited_rows(Text.of(path, encoding), Headers(fields))


def table_from(data: Any, fields: Fields, columns: Mapping[str, str] | None = None) -> Table:
    """From what a Python caller holds: a DataFrame, a list of dicts, a dict of lists or a file's path."""
    renames = [f"{field}={header}" for field, header in (columns or {}).items()]
    if isinstance(data, str | PathLike):
        return read_table(Path(data).expanduser(), fields, renames=renames)
    with without_cycle_collection():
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
