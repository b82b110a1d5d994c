"""Reads a workbook from standard input, in a process of its own with little memory.

calamine allocates every cell from a sheet's first to its last, and aborts when it cannot. One stray cell far
down a 5 KB file makes it ask for gigabytes. This prints each sheet's name, then its rows, as JSON Lines.
"""

import io
import json
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evalsite.tables import limits
from evalsite.tables.records import cell_text

DAMAGED = 3
_TOO_LARGE = 4
_MEMORY = 2 * 1024**3


def main() -> int:
    for kind, most in ((resource.RLIMIT_AS, _MEMORY), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError):  # A lower limit stands already.
            resource.setrlimit(kind, (most, most))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                print(json.dumps({"title": about.name, "visible": about.visible == SheetVisibleEnum.Visible}))
                _print_rows(workbook, about.name)
    except CalamineError as error:
        return _TOO_LARGE if "limit exceeded" in str(error) else DAMAGED
    return 0


def _print_rows(workbook: CalamineWorkbook, title: str) -> None:
    sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > limits.MAX_SHEET_CELLS:
        raise MemoryError
    for row in sheet.to_python(skip_empty_area=False):
        sys.stdout.write(json.dumps(list(map(cell_text, row))) + "\n")


if __name__ == "__main__":
    sys.exit(main())
