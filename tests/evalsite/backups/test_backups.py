import json
import sqlite3
import stat
from contextlib import closing
from zipfile import ZipFile

import pytest

from evalsite.backups.restoring import opened_backup
from evalsite.backups.writing import MANIFEST
from evalsite.errors import UserError
from tests.installation import Installation
from tests.servers import PostgreSQL

RESPONSES = "post,system,emotion,response,reference\n" + "".join(
    f"Day {day}?,{system},joy,{text} {day},Fine {day}\n"
    for day in range(4)
    for system, text in (("a", "=好"), ("b", "NA"))
)
ANSWER = """
from django.test import Client
import re
client = Client(headers={"Host": "localhost"})
for _ in range(3):
    hidden = dict(re.findall(r'type="hidden" name="(\\w+)" value="([^"]*)"', client.get(%r).text))
    client.post(%r, hidden | {"content": "2", "emotion_fit": "1"})
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    cli = Installation(tmp_path_factory.mktemp("original"))
    (cli.folder / "r.csv").write_text(RESPONSES, "utf-8")
    cli("import", "d", "r.csv")
    cli("study", "create", "s", "--data", "d", "--protocol", "content-emotion")
    link = cli("study", "invite", "s").stdout.strip()
    cli("shell", "-c", ANSWER % (link, link))
    (cli.home / "files/models").mkdir()
    (cli.home / "files/models/weights").write_bytes(b"\x00\xff")
    cli("backup", "all.zip")
    cli.backup, cli.exports = cli.folder / "all.zip", exports(cli)
    assert cli.exports[1].count("\n") == 4
    return cli


def exports(cli):
    return cli("export", "d").stdout, cli("study", "export", "s").stdout


def test_a_restored_installation_exports_the_same_and_is_not_overwritten_unasked(original, cli):
    assert stat.S_IMODE(original.backup.stat().st_mode) == 0o600
    cli("restore", original.backup)
    assert exports(cli) == original.exports
    assert (cli.home / "files/models/weights").read_bytes() == b"\x00\xff"

    cli("import", "later", original.folder / "r.csv")
    assert "--replace" in cli("restore", original.backup, ok=False).stderr
    cli("restore", original.backup, "--replace")
    cli("export", "later", ok=False)
    (kept,) = (cli.home / "backups").iterdir()
    assert b'"later"' in ZipFile(kept).read("tables/evalsite_dataset.jsonl")


def test_files_alone_are_data_that_a_restore_does_not_overwrite(original, cli):
    (cli.home / "files/notes").mkdir(parents=True)
    (cli.home / "files/notes/mine.txt").write_text("keep")
    assert "--replace" in cli("restore", original.backup, ok=False).stderr
    assert (cli.home / "files/notes/mine.txt").exists()


@pytest.mark.lab
def test_a_backup_moves_to_postgresql_and_back(original, tmp_path, tmp_path_factory):
    with PostgreSQL() as database:
        lab = Installation(tmp_path, DATABASE_URL=database.url)
        lab("restore", original.backup)
        assert exports(lab) == original.exports
        lab("import", "later", original.folder / "r.csv")
        lab("backup", "lab.zip")
    laptop = Installation(tmp_path_factory.mktemp("laptop"))
    laptop("restore", tmp_path / "lab.zip")
    assert exports(laptop) == original.exports


def test_an_upgrade_is_preceded_by_a_backup_that_restores(original, cli, tmp_path_factory):
    cli("import", "d", original.folder / "r.csv")
    cli("migrate", "annotate", "zero")
    assert "its backup is" in cli("study", "list").stderr
    (older,) = (cli.home / "backups").iterdir()
    fresh = Installation(tmp_path_factory.mktemp("fresh"))
    fresh("restore", older)
    assert fresh("export", "d").stdout == original.exports[0]


def test_a_database_from_a_newer_release_is_refused(cli):
    cli("token")
    with closing(sqlite3.connect(cli.home / "evalsite.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('evalsite', '9999', '2030-01-01')"
        )
    assert "newer evalsite" in cli("token", ok=False).stderr


def refusal_of(path):
    with pytest.raises(UserError) as refusal, opened_backup(path):
        pass
    return str(refusal.value)


@pytest.mark.django_db
def test_a_damaged_archive_is_refused(original, tmp_path):
    whole = original.backup.read_bytes()
    inside = ZipFile(original.backup).getinfo("tables/evalsite_response.jsonl").header_offset + 100
    for damaged in (b"", whole[:-200], whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :]):
        (tmp_path / "damaged.zip").write_bytes(damaged)
        assert "is damaged" in refusal_of(tmp_path / "damaged.zip")


@pytest.mark.django_db
@pytest.mark.parametrize("change", [{"format": 2}, {"migrations": [["evalsite", "9999"]]}])
def test_a_backup_from_a_newer_release_is_refused(original, tmp_path, change):
    with ZipFile(tmp_path / "newer.zip", "w") as newer:
        newer.writestr(MANIFEST, json.dumps(json.loads(ZipFile(original.backup).read(MANIFEST)) | change))
    assert "newer evalsite" in refusal_of(tmp_path / "newer.zip")
