"""The table that maps both papers to the product names only files and options that exist."""

import re
from pathlib import Path

from click import Context

from evalsite.actions.registry import actions
from evalsite.cli.commands import command_for

ROOT = Path(__file__).parents[1]
QUOTED = re.findall(r"`([^`]+)`", (ROOT / "docs/papers.md").read_text("utf-8"))


def test_every_path_exists():
    paths = [name for name in QUOTED if "/" in name]
    assert paths
    assert [path for path in paths if not (ROOT / path).is_file()] == []


def test_every_option_belongs_to_its_command():
    for shown in (text for text in QUOTED if " --" in text):
        name = next(name for name in actions() if shown.startswith(f"{name} "))
        command = command_for(actions()[name])
        flags = {flag for option in command.get_params(Context(command)) for flag in option.opts}
        assert set(re.findall(r"--[\w-]+", shown)) <= flags, shown
