"""The real server and workers, on the embedded broker."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing
from urllib.request import urlopen

from tests.installation import descendants, eventually


def jobs(cli, columns):
    with closing(sqlite3.connect(cli.home / "evalsite.sqlite3")) as database:
        return database.execute(f"SELECT {columns} FROM evalsite_job ORDER BY id").fetchall()


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def start_endless_job(cli, site):
    """An import whose file is a pipe that nobody writes to. Returns that pipe."""
    (cli.folder / "r.csv").write_text("post,response\nHello?,Hi.\n")
    (worker,) = descendants(site.process.pid, "--queue cpu")
    os.kill(worker, signal.SIGSTOP)
    cli("import", "d", "r.csv", "--background")
    (copy,) = (cli.home / "files/uploads").glob("*/r.csv")
    copy.unlink()
    os.mkfifo(copy)
    os.kill(worker, signal.SIGCONT)
    return copy


def job_process(site):
    return eventually(lambda: descendants(site.process.pid, "evalsite.jobs.child"))[0]


def test_a_job_outlives_its_killed_process_and_a_stopped_server(cli):
    (cli.folder / "metrics.py").write_text("raise SystemExit('shadowed')")
    with cli.serve("--processes", 1) as site:
        eventually(lambda: json.load(urlopen(f"{site.url}/health")) == {"database": True, "workers": 2})
        pipe = start_endless_job(cli, site)
        os.kill(job_process(site), signal.SIGKILL)
        eventually(lambda: jobs(cli, "state, attempt") == [("running", 2)])

        assert "already in use" in cli("serve", "--port", site.url.rsplit(":")[-1], ok=False).stderr
        everything = descendants(site.process.pid)
        assert site.stop() == 0
        eventually(lambda: all(map(is_gone, everything)), 10)
        assert jobs(cli, "state, losses") == [("queued", 1)]

    pipe.unlink()
    pipe.write_text("post,response\nHello?,Hi.\n")
    with cli.serve("--processes", 1) as site:
        eventually(lambda: jobs(cli, "state") == [("done",)])
        everything = descendants(site.process.pid)
        site.process.kill()
        eventually(lambda: all(map(is_gone, everything)), 30)
    with closing(sqlite3.connect(cli.home / "broker.sqlite3")) as broker:
        assert broker.execute("SELECT count(*) FROM kombu_message WHERE NOT visible").fetchone() == (0,)
