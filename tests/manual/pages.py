import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands_in(page):
    """The words of each command in a code block, without the program's name."""
    text = page.read_text("utf-8").replace("\\\n", " ")
    blocks = "\n".join(re.findall(r"```\w*\n(.*?)```", text, re.DOTALL))
    for line in re.findall(r"^ *(?:\$ )?(?:evalsite|\./run) ([a-z].*)", blocks, re.MULTILINE):
        yield shlex.split(re.split(r" [|<>] ", line)[0], comments=True)
