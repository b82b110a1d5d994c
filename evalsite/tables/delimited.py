"""CSV and its relatives."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import compress, count, islice

from evalsite.errors import UserError
from evalsite.tables import limits
from evalsite.tables.grids import table_of_grid
from evalsite.tables.headers import HEADER_SEARCH_ROWS, Headers
from evalsite.tables.table import Table
from evalsite.tables.text import Text

SEPARATORS = (",", "\t", ";", "|")
_SAMPLE_LENGTH = 64_000
_SAMPLE_ROWS = 300


def read_delimited(text: Text, headers: Headers) -> Table:
    return table_of_grid(text.name, delimited_rows(text, headers), headers, text.line_ends)


def delimited_rows(text: Text, headers: Headers) -> Iterator[list[str]]:
    text.check_lines()
    csv.field_size_limit(limits.MAX_CELL_LENGTH)
    sample = text.start(_SAMPLE_LENGTH)
    separator = max(SEPARATORS, key=lambda separator: _fit(sample, separator, headers))
    quoted = separator != "\t" or _quotes_delimit_cells(text)
    with text.open() as stream:
        reader = csv.reader(
            stream,
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=_has_spaced_header(sample, separator),
            strict=True,
        )
        numbers = count(1)
        try:
            yield from compress(reader, numbers)  # It counts the rows without a Python step for each.
        except csv.Error as error:
            cause = (
                limits.too_long().removesuffix(".") + ", or close its quote."
                if "field limit" in str(error)
                else 'a quote is not closed where its cell ends; write a quote inside a quoted cell as "".'
            )
            raise UserError(f"{text.name}, row {next(numbers)}: {cause}") from error


def _fit(sample: str, separator: str, headers: Headers) -> tuple[int, bool, int]:
    """The right separator reveals the most known headers, and then gives rows of equal width."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator)
    rows = list(islice(filter(any, reader), _SAMPLE_ROWS)) or [[]]
    width, times = Counter(map(len, rows)).most_common(1)[0]
    return max(map(headers.known_count, rows[:HEADER_SEARCH_ROWS])), width > 1, times


def _quotes_delimit_cells(text: Text) -> bool:
    """Tab-separated files are often written without quoting, and then a quote is only text.

    That shows as a quote that is not closed, or as one that swallows lines which are whole rows.
    """
    with text.open() as stream:
        tabs = Counter(line.count("\t") for line in stream if line.strip("\r\n"))
    with text.open() as stream:
        try:
            rows = sum(map(bool, csv.reader(stream, delimiter="\t", strict=True)))
        except csv.Error:
            return False
    return len(tabs) > 1 or rows == tabs.total()


def _has_spaced_header(sample: str, separator: str) -> bool:
    """In `post, response`, the space belongs to the separator. Elsewhere it is part of the text."""
    first_line = sample.lstrip().partition("\n")[0].rstrip(separator + " \r")
    return 0 < first_line.count(separator) == first_line.count(separator + " ")
