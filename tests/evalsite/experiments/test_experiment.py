from pathlib import Path

import pytest

from evalsite.errors import UserError
from evalsite.models import Dataset, Run, TrainedModel
from tests.steps import do, pairs_file

CHAIN = """
[variables]
corpus = "pairs.csv"
systems = ["canned", "random"]
posts = 4
extra = ""

[[step]]
action = "import"
name = "talk"
files = "${here}/${corpus}"

[[step]]
action = "train"
each = ["${systems}", "${extra}"]
kind = "${each}"
name = "${each}"
data = "talk"

[[step]]
action = "generate"
each = [{ system = "canned", run = "fixed" }]
system = "${system}"
as = "${run}"
data = "talk"
posts = "${posts}"
emotion = ["joy", "sadness"]

[[step]]
action = "export"
name = "talk"
output = ["out/responses.csv", "out/responses.xlsx"]
"""


@pytest.fixture
def run(db, tmp_path, monkeypatch, capsys):
    """Gives the steps that ran."""
    monkeypatch.chdir(tmp_path)
    pairs_file(tmp_path)

    def experiment(*assignments, text=CHAIN, encoding="utf-8", **options):
        (tmp_path / "chain.toml").write_text(text, encoding)
        do("experiment", tmp_path / "chain.toml", list(assignments), **options)
        said = capsys.readouterr()
        headings = [line for line in (said.out + said.err).splitlines() if line.startswith("[")]
        return [line.split("] ")[1] for line in headings if "finished earlier" not in line]

    return experiment


ALL = ["import talk", "train canned canned", "train random random", "generate canned", "export talk"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_chain_runs_once(run, encoding):
    assert run("posts=3", encoding=encoding) == ALL
    assert Run.objects.get(name="fixed").size == 6
    assert Path("out/responses.csv").read_text().count("fixed") == 6
    assert run("posts=3") == []
    assert run("posts=3", again=True) == ALL


def test_a_dry_run_stores_nothing(run):
    assert run(dry_run=True) == ALL
    assert not Dataset.objects.exists() and not Path("out").exists()


def test_only_what_is_new_or_gone_runs_again(run):
    run()
    assert run("extra=retrieval") == ["train retrieval retrieval", "export talk"]
    Path("out/responses.xlsx").unlink()
    assert run("extra=retrieval") == ["export talk"]
    TrainedModel.named("random").delete()
    assert run("extra=retrieval") == ["train random random", "export talk"]


def test_a_changed_step_replaces_nothing(run):
    run()
    with pytest.raises(UserError, match=r"step 3: .*--as"):
        run("posts=5")
    assert Run.objects.get().size == 8


def test_when_and_always(run):
    steps = '[[step]]\naction = "export"\nname = "talk"\noutput = "x.csv"\nwhen = "${extra}"\nalways = true'
    run(text=CHAIN + steps)
    assert not Path("x.csv").exists()
    run("extra=retrieval", text=CHAIN + steps)
    assert run("extra=retrieval", text=CHAIN + steps) == ["export talk"]


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        ('action = "trian"', "no command 'trian'"),
        ('name = "x"', "no action"),
        ('action = "serve"', "cannot be a step"),
        ('action = "generate"\nsystem = "canned"\ndata = "talk"\npost = 3', "did you mean posts"),
        ('action = "generate"\nsystem = "canned"\ndata = "talk"\nposts = 1.5', "whole number"),
        ('action = "generate"\nsystem = "canned"\ndata = "talk"\nposts = 0', "at least 1"),
        ('action = "generate"\nsystem = "caned"\ndata = "talk"', "nothing named 'caned'"),
        ('action = "generate"\nsystem = "canned"\ndata = "${extra}"', "--set extra=VALUE"),
        ('action = "train"\nkind = "emods"\nname = "e"\ndata = "talk"\npreset = "huge"', "no preset"),
        ('action = "train"\nkind = "vectors"\nname = "v"\nset = { size = 3 }', "KEY is dimensions"),
        ('action = "import"\nname = "d"\nfiles = ["gone.csv"]', "no file gone.csv"),
        ('action = "export"\nname = "${nmae}"', "no variable nmae"),
        ('action = "export"\nname = "talk"\noutput = "x.docx"', "names no format"),
        ('action = "export"\nname = "talk"\noutput = "pairs.csv/x.csv"', "cannot write"),
        ('action = "import"\nname = "d"\nfiles = "pairs.csv"\noutput = "x.csv"', "gives no report"),
    ],
)
def test_a_mistake_in_the_last_step_is_found_before_the_first(run, step, advice):
    with pytest.raises(UserError, match=f"chain.toml, step 5: .*{advice}"):
        run(text=f"{CHAIN}\n[[step]]\n{step}")
    assert not Dataset.objects.exists()


@pytest.mark.parametrize(
    ("text", "advice"),
    [("", "no steps"), ("[[step]\n", "line 1"), ("[[steps]]", "'steps'"), ("[step]", "no steps")],
)
def test_a_file_that_is_no_experiment(run, text, advice):
    with pytest.raises(UserError, match=advice):
        run(text=text)


def test_an_unknown_variable_is_refused(run):
    with pytest.raises(UserError, match="NAME is corpus"):
        run("post=3")


def test_a_mistyped_switch_is_not_taken_for_false(run):
    with pytest.raises(UserError, match="neither true nor false"):
        run("extra=ture", text=CHAIN.replace('extra = ""', "extra = false"))
