import pytest

from metrics.human.api import agree


@pytest.fixture
def report_of(tmp_path):
    """The report on a CSV file, written with `/` between its rows or as a list of them."""

    def read(rows, **options):
        lines = rows.split(" / ") if isinstance(rows, str) else [",".join(map(str, row)) for row in rows]
        (tmp_path / "j.csv").write_text("\n".join(lines) + "\n", "utf-8")
        return agree(tmp_path / "j.csv", **options)

    return read
