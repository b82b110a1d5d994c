"""A report as a LaTeX document. Each table needs only booktabs and graphicx, and can be pasted alone."""

import re
import unicodedata

from evalsite.reports.cells import Shown, column_groups, numeric_columns, shown_rows, table_note
from evalsite.reports.structure import Report, ReportTable

_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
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
_CJK = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_KANA = re.compile("[\u3040-\u30ff]")


def escape(text: str) -> str:
    """A character that pdflatex has no glyph for, such as an emoji, is given by its code."""
    parts = re.split("(?<=-)(?=-)", unicodedata.normalize("NFC", " ".join(text.split())))
    return "{}".join("".join(map(_escaped, part)) for part in parts)  # Two hyphens would become a dash.


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    printable = _KNOWN_TO_PDFLATEX.match(character) or _CJK.match(character)
    return character if printable else f"(U+{ord(character):04X})"


def as_latex(report: Report) -> str:
    parts = [rf"\section*{{{escape(report.title)}}}", _items(report.findings)]
    parts += [rf"\paragraph{{Warning.}} {escape(warning)}" for warning in report.warnings]
    if report.methods:
        parts.append(rf"\paragraph{{Methods.}} {escape(report.methods)}")
    # LaTeX holds only so many floats at a time.
    parts += [
        _table(table) + ("\n\\clearpage" if number % 10 == 0 else "")
        for number, table in enumerate(report.tables, 1)
    ]
    body = "\n\n".join(filter(None, parts))
    packages = [
        r"\usepackage[T1]{fontenc}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
    ]
    if _CJK.search(body):
        packages.append(r"\usepackage{CJKutf8}")
        font = "min" if _KANA.search(body) else "gbsn"
        body = f"\\begin{{CJK}}{{UTF8}}{{{font}}}\n{body}\n\\clearpage\n\\end{{CJK}}"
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


def _table(table: ReportTable) -> str:
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    caption = " ".join(filter(None, (table.title.rstrip(".") + ".", table_note(table))))
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            *_group_lines(table),
            _row([escape(column.header) for column in table.columns]),
            r"\midrule",
            *(line for row in shown_rows(table) for line in _body_lines(row)),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{escape(caption)}}}",
            rf"\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', table.key)}}}",
            r"\end{table}",
        ]
    )


def _group_lines(table: ReportTable) -> list[str]:
    cells, rules, start = [], "", 1
    for group, span in column_groups(table):
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{escape(group)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + span - 1}}}" if group else ""
        start += span
    return [_row(cells), rules] if cells else []


def _body_lines(row: list[Shown]) -> list[str]:
    """Intervals stand on a line of their own, below their values."""
    values = [_signed(cell.text) if cell.is_number else escape(cell.text) for cell in row]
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
