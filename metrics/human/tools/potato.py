"""Potato's `annotated_instances` (version 1) and `annotations` (version 2), as a table or JSON Lines."""

import re

from evalsite.tables.table import Table
from metrics.human.reading.columns import FIELDS
from metrics.human.tools.cells import Columns, flattened, of_rows, parsed, questions_of

_SEPARATOR = ":::"
_USERS = ("user_id", "user", "rater")
_NESTED = ("label_annotations", "labels")
_NOT_ANSWERS = re.compile(r"span_annotation:::.*|.*:::(_spans|free_response)")


def recognises(table: Table) -> bool:
    has_labels = any(_SEPARATOR in header or "." in header or header in _NESTED for header in table.columns)
    return "instance_id" in table and any(user in table for user in _USERS) and has_labels


def convert(table: Table) -> tuple[Table, list[str]]:
    buttons = {
        header.replace(":::scale_", _SEPARATOR): cells  # A Likert scale's third button is `scale_3`.
        for header, cells in _buttons(table).items()
        if not _NOT_ANSWERS.fullmatch(header)
    }
    columns = {
        "item": table["instance_id"],
        "rater": next(table[user] for user in _USERS if user in table),
        "instance_id": table["instance_id"],
        **{header: cells for header, cells in table.columns.items() if header in FIELDS},
    }
    # Consent and background questions are stored as instances, under the name of their page.
    is_page = [name.endswith(".html") for name in table["instance_id"]]
    for name, cells in questions_of(buttons, _SEPARATOR).items():
        columns[name] = ["" if page else cell for cell, page in zip(cells, is_page, strict=True)]
    return Table(table.name, columns, table.row_numbers), []


def _buttons(table: Table) -> Columns:
    if nested := next((header for header in _NESTED if header in table), None):
        labels = map(parsed, table[nested])
        records = (flattened(each, _SEPARATOR) if isinstance(each, dict) else {} for each in labels)
        return of_rows(table, enumerate(records)).columns
    separator = _SEPARATOR if any(_SEPARATOR in header for header in table.columns) else "."
    return {
        header.replace(separator, _SEPARATOR, 1): cells
        for header, cells in table.columns.items()
        if header not in (*FIELDS, *_USERS, "instance_id", "displayed_text")
    }
