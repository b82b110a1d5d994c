"""Label Studio's JSON, with a task in each record, and its JSON-MIN and CSV, with an annotation in each."""

from collections.abc import Iterator
from typing import Any

from evalsite.tables.records import cell_text
from evalsite.tables.table import Table
from metrics.human.reading.columns import INPUT
from metrics.human.tools.cells import of_rows, parsed, question_header

_VALUE_KEYS = ("rating", "number", "choices", "selected")
"""Of the tags Rating, Number, Choices and Pairwise."""
_NOT_ANSWERS = ("agreement", "history")


def recognises(table: Table) -> bool:
    return "id" in table and ("annotation_id" in table or ("annotations" in table and "data" in table))


def convert(table: Table) -> tuple[Table, list[str]]:
    if "annotation_id" not in table:
        return of_rows(table, _annotations(table)), []
    columns = {
        header: _unwrapped(cells) for header, cells in table.columns.items() if header not in _NOT_ANSWERS
    }
    return Table(table.name, {"item": table["id"]} | columns, table.row_numbers), []


def _unwrapped(cells: list[str]) -> list[str]:
    answers = {cell: _answer(parsed(cell)) or cell for cell in set(cells)}
    return list(map(answers.__getitem__, cells))


def _answer(value: Any) -> str:
    """Empty for a span, a box or free text. Several choices are one answer."""
    match value:
        case [dict(only)]:
            return _answer(only)
        case dict():
            given = next((value[key] for key in _VALUE_KEYS if key in value), "")
            return " + ".join(sorted(map(cell_text, given))) if isinstance(given, list) else cell_text(given)
    return ""


def _annotations(table: Table) -> Iterator[tuple[int, dict[str, object]]]:
    for index, task in enumerate(table["id"]):
        try:
            inputs = {INPUT + name: value for name, value in parsed(table["data"][index]).items()}
            for each in parsed(table["annotations"][index]):
                by = each["completed_by"]
                judgment = {
                    "item": task,
                    "rater": by.get("email") or by["id"] if isinstance(by, dict) else by,
                    "status": "skipped" if each.get("was_cancelled") else "",
                    "seconds": each.get("lead_time"),
                }
                answers = {
                    question_header(result["from_name"]): _answer(result["value"])
                    for result in each["result"]
                    if "value" in result
                }
                yield index, judgment | inputs | answers
        except (KeyError, TypeError, AttributeError):
            raise table.refusal(
                index, "this is not a task as Label Studio writes it; export it again."
            ) from None
