import pytest

from tests.annotate.cast import Lab


@pytest.fixture
def lab(db, tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def racing_lab(transactional_db, tmp_path):
    """Its rows are committed, so that other threads and processes see them."""
    return Lab(tmp_path)
