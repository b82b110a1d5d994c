import pytest

from benchmarks.support.chat_server import ChatServer, completion
from tests.steps import do, pairs_file


@pytest.fixture
def talk(db, tmp_path):
    """A dataset with 30 training pairs and 12 test posts."""
    do("import", "talk", [pairs_file(tmp_path)])


@pytest.fixture
def server():
    """Repeats the prompt's last line, until a test gives it another `answer`."""
    with ChatServer(lambda call: completion("re " + call.prompt.split("\n")[-1])) as running:
        yield running
