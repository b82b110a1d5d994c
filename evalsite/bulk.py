"""Writing millions of rows without making anybody wait."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection, models

from evalsite.turns import writing

_CHUNK_ROWS = 2_000
_PAUSE = 0.004
"""SQLite's waiting writers poll for the lock. Without a gap between chunks they never find it free."""


def insert(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rows of plain values, with the id for a foreign key. Fields that are left out get their default.

    In a JSON field, `bytes` are taken as encoded already.
    """
    given = [_field(model, name) for name in fields]
    others = [field for field in model._meta.concrete_fields if field not in given and field.has_default()]
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in others]
    columns = [connection.ops.quote_name(str(field.column)) for field in (*given, *others)]
    target = f"{connection.ops.quote_name(model._meta.db_table)} ({', '.join(columns)})"
    whole = ((*row, *defaults) for row in _with_json_encoded(given, rows))
    if connection.vendor == "postgresql":
        for chunk in _chunks(whole):
            with (
                connection.cursor() as cursor,
                connection.wrap_database_errors,
                cursor.copy(f"COPY {target} FROM STDIN") as copy,
            ):
                for row in chunk:
                    copy.write_row(row)
    else:
        _execute_in_chunks(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", whole)


def update(model: type[models.Model], field: str, values_and_ids: Iterable[tuple[str, int]]) -> None:
    table, column = map(connection.ops.quote_name, (model._meta.db_table, str(_field(model, field).column)))
    _execute_in_chunks(f"UPDATE {table} SET {column} = %s WHERE id = %s", values_and_ids)


def delete(rows: models.QuerySet[Any]) -> None:
    """Rows that nothing else refers to."""
    table = connection.ops.quote_name(rows.model._meta.db_table)
    _execute_in_chunks(f"DELETE FROM {table} WHERE id = %s", list(rows.values_list("id")))


def _field(model: type[models.Model], name: str) -> "models.Field[Any, Any]":
    return next(field for field in model._meta.concrete_fields if name in (field.name, field.attname))


def _with_json_encoded(
    fields: Sequence["models.Field[Any, Any]"], rows: Iterable[Sequence[Any]]
) -> Iterable[Sequence[Any]]:
    positions = [index for index, field in enumerate(fields) if isinstance(field, models.JSONField)]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

    def encoded(row: Sequence[Any]) -> list[Any]:
        values = list(row)
        for index in positions:
            value = values[index]
            if isinstance(value, bytes):
                values[index] = value.decode()
            elif value is not None:
                values[index] = "[]" if value == [] else encode(value)
        return values

    return map(encoded, rows) if positions else rows


def _chunks(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    rows = iter(rows)
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        yield chunk


def _execute_in_chunks(statement: str, rows: Iterable[Sequence[Any]]) -> None:
    released = 0.0
    for chunk in _chunks(rows):
        time.sleep(max(0.0, released + _PAUSE - time.monotonic()))
        with writing(), connection.cursor() as cursor:
            cursor.executemany(statement, chunk)
        released = time.monotonic()
