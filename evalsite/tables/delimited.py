"""CSV and its relatives."""

import csv
import io
from collections import Counter
from itertools import islice

from evalsite.errors import UserError
from evalsite.tables import limits
from evalsite.tables.grids import Grid, table_of_grid
from evalsite.tables.headers import HEADER_SEARCH_ROWS, Headers
from evalsite.tables.table import Table

SEPARATORS = (",", "\t", ";", "|")
_SAMPLE_LENGTH = 64_000


def read_delimited(name: str, text: str, headers: Headers) -> Table:
    limits.check_rows(name, text.count("\n"))
    csv.field_size_limit(limits.MAX_CELL_LENGTH)
    separator = max(SEPARATORS, key=lambda separator: _fit(text[:_SAMPLE_LENGTH], separator, headers))
    try:
        grid = _parse(name, text, separator, quoted=True)
    except UserError:
        # Tab-separated files are often written without quoting, and then a quote is only text.
        if separator != "\t":
            raise
        grid = _parse(name, text, separator, quoted=False)
    return table_of_grid(name, grid, headers)


def _fit(sample: str, separator: str, headers: Headers) -> tuple[int, bool, int]:
    """The right separator reveals the most known headers, and then gives rows of equal width."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator)
    rows = list(islice(filter(any, reader), HEADER_SEARCH_ROWS)) or [[]]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return max(map(headers.known_count, rows)), width > 1, count


def _parse(name: str, text: str, separator: str, *, quoted: bool) -> Grid:
    typed_with_spaces = _has_spaced_header(text, separator)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=typed_with_spaces,
        strict=True,
    )
    grid: Grid = []
    try:
        grid.extend(reader)
    except csv.Error as error:
        cause = (
            f"a cell has over {limits.MAX_CELL_LENGTH:,} characters; shorten it, or close its quote."
            if "field limit" in str(error)
            else 'a quote is not closed where its cell ends; write a quote inside a quoted cell as "".'
        )
        raise UserError(f"{name}, row {len(grid) + 1}: {cause}") from error
    return grid


def _has_spaced_header(text: str, separator: str) -> bool:
    """In `post, response`, the space belongs to the separator. Elsewhere it is part of the text."""
    first_line = text[:_SAMPLE_LENGTH].lstrip().partition("\n")[0]
    return 0 < first_line.count(separator) == first_line.count(separator + " ")
