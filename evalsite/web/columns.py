"""Once a file has been refused, a menu for each of its columns says what that column holds."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from django import forms

from evalsite.errors import UserError
from evalsite.tables.reading import read_table
from evalsite.tables.sources import Source
from evalsite.web.forms import PageForm

MOST_BYTES = 2 * 1024**2
"""The web process reads the file. For a larger one, the columns are typed."""
MOST_COLUMNS = 40


def offer_columns(form: PageForm, key: str, fields: Sequence[str]) -> None:
    """`key` is the option with the file."""
    kept = form.unasked.get(key)
    paths: list[Any] = kept if isinstance(kept, list) else [kept]
    if not kept or len(paths) > 1 or "columns" not in form.fields:
        return
    with suppress(UserError):
        if not _is_small(paths[0]):
            return
        encoding, sheet = (form.given.get(each) or None for each in ("encoding", "sheet"))
        table = read_table(paths[0], {}, encoding=encoding, sheet=sheet)
        if len(table.columns) <= MOST_COLUMNS:
            samples = {header: "".join(cells[:1]) for header, cells in table.columns.items()}
            form.fields["columns"].widget = _Menus(samples, fields, form.given.getlist("columns"))
            form.describe("columns", "")


def _is_small(path: Path) -> bool:
    with Source.of(path).open() as unpacked:
        return len(unpacked.read(MOST_BYTES + 1)) <= MOST_BYTES


class _Menus(forms.Widget):
    """Each menu sends one `FIELD=HEADER`."""

    template_name = "evalsite/column_menus.html"
    use_fieldset = True

    def __init__(self, samples: dict[str, str], fields: Sequence[str], chosen: list[str]) -> None:
        super().__init__()
        self.rows = [
            (header, sample, [(field, f"{field}={header}" in chosen) for field in fields])
            for header, sample in samples.items()
        ]

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return {"name": name, "rows": self.rows}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        return "\n".join(data.getlist(name))
