"""A report as a LaTeX document. Each table needs only booktabs and graphicx, and can be pasted alone."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, groupby

from evalsite.reports.cells import Shown, column_groups, numeric_columns, shown_rows, table_note
from evalsite.reports.structure import Report, ReportTable

_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "\n": "{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}\allowbreak{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
    "ρ": r"$\rho$",
    "τ": r"$\tau$",
}
_KNOWN_TO_PDFLATEX = re.compile(
    "[ -~\u00a0-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e‘’“”…]"
)
_CJK = re.compile("[\u3001\u3002\u3005\u3008-\u3011\u3041-\u30fe\u4e00-\u9fff\uff01-\uff5e]")
_KANA = re.compile("[\u3040-\u30ff]")
_FONTS = {"gbsn": "gb2312", "bsmi": "big5", "min": "shift_jis"}
"""CJKutf8's fonts for simplified and traditional Chinese and for Japanese, and the character set of each."""
_LONGEST_CELL = 120
_MOST_LINES = 44
"""A float cannot break across pages, so a longer table goes on in another."""


def escape(text: str) -> str:
    """A character that pdflatex has no glyph for, such as an emoji, is given by its code."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    text = re.sub(r"([-',])(?=\1)", "\\1\n", text)  # Two hyphens would become a dash, and two commas a quote.
    fonts = ["min", *_FONTS] if _KANA.search(text) else list(_FONTS)
    parts = []
    for font, characters in groupby(text, lambda character: _font_for(character, fonts)):
        run = "".join(characters)
        parts.append(rf"{{\protect\CJKfamily{{{font}}}{run}}}" if font else "".join(map(_escaped, run)))
    return "".join(parts)


def _font_for(character: str, fonts: list[str]) -> str:
    fitting = (font for font in fonts if _CJK.match(character) and character.encode(_FONTS[font], "ignore"))
    return next(fitting, "")


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    return character if _KNOWN_TO_PDFLATEX.match(character) else f"(U+{ord(character):04X})"


def as_latex(report: Report) -> str:
    parts = [rf"\section*{{{escape(report.title)}}}", _items(report.findings)]
    parts += [rf"\paragraph{{Warning.}} {escape(warning)}" for warning in report.warnings]
    if report.methods:
        parts.append(rf"\paragraph{{Methods.}} {escape(report.methods)}")
    for number, table in enumerate(chain.from_iterable(map(_floats, report.tables)), 1):
        parts.append(
            table + "\n\\clearpage" * (number % 10 == 0)
        )  # LaTeX holds only so many floats at a time.
    body = "\n\n".join(filter(None, parts))
    packages = [
        r"\usepackage[T1]{fontenc}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
    ]
    if _CJK.search(body):
        packages.append(r"\usepackage{CJKutf8}")
        body = f"\\begin{{CJK}}{{UTF8}}{{gbsn}}\n{body}\n\\clearpage\n\\end{{CJK}}"
    return "\n".join(
        [
            r"\documentclass{article}",
            *packages,
            r"\begin{document}\sloppy",
            "",
            body,
            "",
            r"\end{document}",
            "",
        ]
    )


def _items(sentences: list[str]) -> str:
    lines = [rf"\item {escape(sentence)}" for sentence in sentences]
    return "\n".join([r"\begin{itemize}", *lines, r"\end{itemize}"]) if lines else ""


def _floats(table: ReportTable) -> Iterator[str]:
    rows = [_body_lines(row) for row in shown_rows(table)]
    size = _MOST_LINES // max(map(len, rows), default=1)
    title, label = table.title.rstrip("."), re.sub("[^A-Za-z0-9]+", "-", table.key)
    for start in range(0, len(rows) or 1, size):
        caption = f"{title}, continued." if start else f"{title}. {table_note(table)}"
        lines = [line for row in rows[start : start + size] for line in row]
        yield _float(table, lines, caption, f"{label}-{start}" if start else label)


def _float(table: ReportTable, lines: list[str], caption: str, label: str) -> str:
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            *_group_lines(table),
            _row([_cell(column.header) for column in table.columns]),
            r"\midrule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{escape(caption)}}}",
            rf"\label{{tab:{label}}}",
            r"\end{table}",
        ]
    )


def _cell(text: str) -> str:
    """TeX gives up on a box that is wider than five metres."""
    return escape(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…")


def _group_lines(table: ReportTable) -> list[str]:
    cells, rules, start = [], "", 1
    for group, span in column_groups(table):
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_cell(group)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + span - 1}}}" if group else ""
        start += span
    return [_row(cells), rules] if cells else []


def _body_lines(row: list[Shown]) -> list[str]:
    """Intervals stand on a line of their own, below their values."""
    values = [_signed(cell.text) if cell.is_number else _cell(cell.text) for cell in row]
    lines = [
        _row(
            [rf"\textbf{{{text}}}" if cell.is_best else text for cell, text in zip(row, values, strict=True)]
        )
    ]
    if any(cell.interval for cell in row):
        intervals = [rf"{{\scriptsize {_signed(cell.interval)}}}" if cell.interval else "" for cell in row]
        lines = [lines[0] + "[-2pt]", _row(intervals) + "[2pt]"]
    return lines


def _signed(number: str) -> str:
    return escape(number.replace("-", "−")).replace("{[}", "[").replace("{]}", "]")


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
