import io

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from evalsite.errors import UserError
from evalsite.tables.grids import Grid, check_cells, table_of_grid
from evalsite.tables.headers import HEADER_SEARCH_ROWS, Headers, spelling
from evalsite.tables.records import cell_text
from evalsite.tables.table import Table
from evalsite.tables.text import open_archive
from evalsite.wording import listed, quoted


def read_workbook(name: str, content: bytes, headers: Headers, sheet: str | None) -> Table:
    if not name.lower().endswith(".xls"):
        open_archive(name, content)  # Refuses one that unpacks past the limit.
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {title: _grid(workbook, title) for title in _candidates(name, workbook, sheet)}
    except CalamineError as error:
        raise UserError(f"{name} is damaged, or is not a workbook; save it again as xlsx.") from error
    return check_cells(table_of_grid(name, _choose(name, grids, headers), headers))


def _candidates(name: str, workbook: CalamineWorkbook, sheet: str | None) -> list[str]:
    if sheet is None:
        return [about.name for about in workbook.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    if titles := [title for title in workbook.sheet_names if spelling(title) == spelling(sheet)]:
        return titles
    raise UserError(f"{name} has no sheet {quoted(sheet)}; choose {listed(workbook.sheet_names, 'or')}.")


def _grid(workbook: CalamineWorkbook, title: str) -> Grid:
    rows = workbook.get_sheet_by_name(title).to_python(skip_empty_area=False)
    return [list(map(cell_text, row)) for row in rows]


def _choose(name: str, grids: dict[str, Grid], headers: Headers) -> Grid:
    """The one sheet with data. Notes beside it name fewer than two known columns."""
    known = {
        title: min(2, max(map(headers.known_count, grid[:HEADER_SEARCH_ROWS])))
        for title, grid in grids.items()
        if any(map(any, grid))
    }
    best = [title for title, count in known.items() if count == max(known.values())]
    if len(best) > 1:
        raise UserError(f"{name} has data on the sheets {listed(best)}; choose one with --sheet.")
    return grids[best[0]] if best else []
