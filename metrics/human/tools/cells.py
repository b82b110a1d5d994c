"""What several tools share: JSON inside cells, and a column for each button of a question."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from evalsite.tables.headers import Headers
from evalsite.tables.records import table_of_records
from evalsite.tables.table import Table
from metrics.human.reading.columns import FIELDS

Columns = dict[str, list[str]]
_HOLD_VALUES = ("", "label", "on", "slider", "text_box")
_UNTICKED = ("", "false", "False", "FALSE")


def parsed(cell: str) -> Any:
    """The list or object in a cell, or else its text."""
    try:
        return json.loads(cell) if cell.startswith(("[", "{")) else cell
    except (ValueError, RecursionError):
        return cell


def of_rows(table: Table, records: Iterable[tuple[int, Mapping[str, object]]]) -> Table:
    """Each record comes with the index of the row that it was made from."""
    numbered = ((table.row_number(index), record) for index, record in records)
    return table_of_records(table.name, numbered, Headers({}))


def question_header(name: str) -> str:
    """A question may be called `emotion`, which is also a column of ours."""
    return f"{name}_answer" if name in FIELDS else name


def flattened(answers: Mapping[str, Any], separator: str) -> dict[str, Any]:
    """`{"fluency": {"3": true}}` is `{"fluency.3": true}`."""
    flat: dict[str, Any] = {}
    for name, value in answers.items():
        options = value if isinstance(value, dict) else {"": value}
        flat |= {f"{name}{separator}{option}": each for option, each in options.items()}
    return flat


def questions_of(buttons: Columns, separator: str) -> Columns:
    """From `fluency.1`, `fluency.2`... to a column for each question."""
    grouped: dict[str, Columns] = {}
    for header, cells in buttons.items():
        question, _, option = header.partition(separator)
        grouped.setdefault(question, {})[option] = cells
    return {
        question_header(name): cells
        for question, options in grouped.items()
        for name, cells in _answers(question, options).items()
    }


def _answers(question: str, options: Columns) -> Columns:
    """A button has one value, whoever presses it. The rows of a grid, and sliders, have many."""
    if len(options) == 1 and (only := next(iter(options))) in _HOLD_VALUES:
        return {question: options[only]}
    if any(len(set(cells).difference(_UNTICKED)) > 1 for cells in options.values()):
        return {f"{question} {option}".strip(): cells for option, cells in options.items()}
    ticked = [
        [option for option, cell in zip(options, row, strict=True) if cell not in _UNTICKED]
        for row in zip(*options.values(), strict=True)
    ]
    if max(map(len, ticked)) <= 1:
        return {question: ["".join(each) for each in ticked]}
    return {
        f"{question} {option}": ["yes" if option in each else "no" for each in ticked] for option in options
    }
