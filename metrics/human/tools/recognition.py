"""Telling which tool wrote a table, and naming what it says about its items."""

from evalsite.tables.headers import Headers, spelling
from evalsite.tables.table import Table
from metrics.human.reading.columns import ABOUT_ITEMS, FIELDS, INPUT
from metrics.human.tools import forms, label_studio, mturk, pandalm, potato, usr
from metrics.human.tools.keys import joined

TOOLS = (label_studio, mturk, potato, usr, pandalm, forms)
_LIKE_POSTS = ("context", "history", "dialogue", "dialog", "input")


def converted(table: Table, key: Table | None) -> tuple[Table, list[str]]:
    """Any other table comes back as it is. `key` says what the tool was not told, such as the systems."""
    if key and forms.names_columns(key):
        return forms.convert(table, key)
    notes: list[str] = []
    if tool := next((tool for tool in TOOLS if tool.recognises(table)), None):
        table, notes = tool.convert(table)
        _name_inputs(table)
    if key:
        table, unlisted = joined(table, key)
        notes += unlisted
    return table, notes


def _name_inputs(table: Table) -> None:
    """`Input.model` is the system. An item of the researcher's own replaces the tool's id."""
    headers = Headers(FIELDS)
    inputs = {name.removeprefix(INPUT): name for name in table.columns if name.startswith(INPUT)}
    for name, header in inputs.items():
        if spelling(name) in ("item", "itemid"):
            table.columns["item"] = table[header]
        elif (field := headers.field(name)) in ABOUT_ITEMS:
            table.columns.setdefault(field, table[header])
    for name in _LIKE_POSTS:
        if cells := table.columns.get(INPUT + name) or table.columns.get(name):
            table.columns.setdefault("post", cells)
