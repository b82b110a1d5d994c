"""JSON, JSON Lines, and data that is already in Python."""

import json
import math
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from itertools import chain
from typing import Any

from evalsite.errors import UserError
from evalsite.tables import limits
from evalsite.tables.grids import check_cells, named_table
from evalsite.tables.headers import Headers
from evalsite.tables.table import Table
from evalsite.tables.text import split_lines


def cell_text(value: object) -> str:
    """A value as its author saw it: workbooks and DataFrames hold 3 as 3.0, and no value as NaN."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if math.isnan(value) else str(int(value)) if value.is_integer() else str(value)
        case list() | tuple() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)


def read_json(name: str, text: str, headers: Headers) -> Table:
    """One JSON value, or one on each line: people give either of them either ending."""
    try:
        return table_of_data(name, json.loads(text), headers)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _invalid(name, error.lineno, error.msg) from error
    except RecursionError as error:
        raise _invalid(name, 1, "nested too deeply") from error
    records, numbers = [], []
    for number, line in enumerate(split_lines(name, text), 1):
        if line.strip():
            try:
                records.append(json.loads(line))
            except (json.JSONDecodeError, RecursionError) as error:
                raise _invalid(name, number, getattr(error, "msg", "nested too deeply")) from error
            numbers.append(number)
    return _table_of_records(name, records, headers, numbers)


def _invalid(name: str, line: int, cause: str) -> UserError:
    return UserError(f"{name}, row {line}: this is not valid JSON ({cause}); mend or remove the row.")


def table_of_data(name: str, data: Any, headers: Headers) -> Table:
    """From a list of records, a mapping of columns, a mapping around a list, or a DataFrame."""
    if hasattr(data, "notna"):
        frame = data.astype(object).where(data.notna(), None)
        return _table_of_columns(name, list(frame.columns), frame.to_numpy().T.tolist(), headers)
    if not isinstance(data, Mapping):
        return _table_of_records(name, data if isinstance(data, list | tuple) else [data], headers)
    wrapped = [value for value in data.values() if isinstance(value, list) and _are_records(value)]
    if len(wrapped) == 1:
        return _table_of_records(name, wrapped[0], headers)
    if data and all(hasattr(value, "__len__") and not isinstance(value, str) for value in data.values()):
        columns = [list(value.values() if isinstance(value, Mapping) else value) for value in data.values()]
        return _table_of_columns(name, list(data), columns, headers)
    return _table_of_records(name, [data], headers)


def _are_records(values: Sequence[object]) -> bool:
    return bool(values) and isinstance(values[0], Mapping)


def _table_of_records(
    name: str, records: Sequence[Any], headers: Headers, numbers: Sequence[int] = ()
) -> Table:
    for index, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise Table(name, {}, numbers).refusal(
                index, 'this is not a record; write it as {"column": "value", ...}.'
            )
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    if len(keys) > limits.MAX_COLUMNS:
        raise UserError(f"{name} has more than {limits.MAX_COLUMNS:,} keys; give every record the same ones.")
    return _table_of_columns(
        name, keys, [[record.get(key) for record in records] for key in keys], headers, numbers
    )


def _table_of_columns(
    name: str, keys: Sequence[object], columns: list[list[Any]], headers: Headers, numbers: Sequence[int] = ()
) -> Table:
    if not columns:
        raise UserError(f"{name} is empty; give at least one record.")
    if len(set(map(len, columns))) > 1:
        lengths = ", ".join(f"{key} has {len(cells):,}" for key, cells in zip(keys, columns, strict=True))
        raise UserError(
            f"The columns of {name} differ in length ({lengths}); give each a value for every row."
        )
    texts = [list(map(cell_text, cells)) for cells in columns]
    return check_cells(named_table(name, list(map(str, keys)), texts, headers, numbers))
