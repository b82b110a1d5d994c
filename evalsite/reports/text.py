"""A report for a terminal."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterator

from evalsite.reports.cells import numeric_columns, shown_rows, table_note
from evalsite.reports.structure import Report, ReportTable

_GAP = "  "
_WIDEST = 120


def as_text(report: Report) -> str:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    parts = [_underlined(report.title, "=")]
    parts.append("\n".join(_wrapped(finding, width, "* ") for finding in report.findings))
    parts.append("\n".join(_wrapped(warning, width, "! ") for warning in report.warnings))
    for table in report.tables:
        parts += [_underlined(table.title, "-"), *_blocks(table, width), _wrapped(table_note(table), width)]
    if report.methods:
        parts += [_underlined("Methods", "-"), _wrapped(report.methods, width)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _blocks(table: ReportTable, width: int) -> Iterator[str]:
    """A table wider than the terminal goes on below, with its first column repeated."""
    first, *others = _column_lines(table)
    block = [first]
    for column in others:
        if len(block) > 1 and sum(_width(lines[0] + _GAP) for lines in (*block, column)) > width + len(_GAP):
            yield _joined(block)
            block = [first]
        block.append(column)
    yield _joined(block)


def _column_lines(table: ReportTable) -> Iterator[list[str]]:
    rows = shown_rows(table)
    grouped = any(column.group for column in table.columns)
    for index, (column, numeric) in enumerate(zip(table.columns, numeric_columns(table), strict=True)):
        interval_width = max((len(row[index].interval) for row in rows), default=0)
        cells = [
            f"{row[index].text} {row[index].interval:>{interval_width}}"
            if interval_width
            else row[index].text
            for row in rows
        ]
        lines = [_printable(line) for line in (*([column.group] if grouped else []), column.header, *cells)]
        width = max(map(_width, lines))
        yield [
            " " * (width - _width(line)) + line if numeric else line + " " * (width - _width(line))
            for line in lines
        ]


def _joined(columns: list[list[str]]) -> str:
    return "\n".join(_GAP.join(cells).rstrip() for cells in zip(*columns, strict=True))


def _printable(text: str) -> str:
    """A control character in a user's text must not steer the terminal."""
    return "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _underlined(title: str, rule: str) -> str:
    return f"{_printable(title)}\n{rule * _width(title)}"


def _wrapped(text: str, width: int, bullet: str = "") -> str:
    return textwrap.fill(
        _printable(text),
        width,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )
