from xml.etree import ElementTree

import pytest

from evalsite.reports.plots import draw


@pytest.mark.parametrize(
    ("figure", "label"), [(0, "007"), (1, "=1+1"), (2, "50%"), (3, "月亮和海都好美！罐頭")]
)
def test_an_svg_is_well_formed_and_keeps_its_labels_as_text(report, figure, label):
    assert label in ElementTree.fromstring(draw(report.figures[figure], "svg")).itertext()


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_pdf_is_the_same_each_time(report):
    first, second = (draw(report.figures[2], "pdf") for _ in "ab")
    assert first.startswith(b"%PDF") and first == second
