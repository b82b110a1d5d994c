"""The ratings of USR (Mehri and Eskenazi 2020): a record for each context, with a list for each question."""

from collections.abc import Iterator

from evalsite.tables.table import Table
from metrics.human.tools.cells import of_rows, parsed


def recognises(table: Table) -> bool:
    return all(header in table for header in ("context", "annotators", "responses"))


def convert(table: Table) -> tuple[Table, list[str]]:
    return of_rows(table, _judgments(table)), []


def _judgments(table: Table) -> Iterator[tuple[int, dict[str, object]]]:
    for index, (annotators, responses) in enumerate(
        zip(table["annotators"], table["responses"], strict=True)
    ):
        try:
            for response in parsed(responses):
                questions = {name: each for name, each in response.items() if isinstance(each, list)}
                for place, rater in enumerate(parsed(annotators)):
                    answers = {name: each[place] for name, each in questions.items()}
                    yield index, {"item": index + 1, "rater": rater, "system": response["model"]} | answers
        except (LookupError, TypeError, AttributeError):
            raise table.refusal(
                index, "a response lacks its model or an annotator's rating; add it."
            ) from None
