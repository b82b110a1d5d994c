"""Seeded faults under load: `python -m benchmarks.faults [--lab] [--small-disk FOLDER]`.

Annotators answer and imports are queued while processes are killed, servers restart and the disk fills.
Then every acknowledged answer is looked for in the export, and every job's dataset is counted.
FOLDER is a file system of about 2 GB that may be filled, such as a tmpfs; without it the disk never fills.
"""

import argparse
import asyncio
import csv
import io
import os
import shutil
import signal
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from random import Random

import requests

from benchmarks.studies import JUDGMENTS, write_responses
from benchmarks.support.annotators import Annotator, Failed
from tests.installation import Installation, Running, descendants, eventually
from tests.servers import PostgreSQL, Redis

ANNOTATORS = 10
STUDY_SIZE = 24_000
IMPORT_SIZE = 12_000
Fault = Callable[[], bool]
"""False if there was nothing for it to hit."""


class Load:
    """Annotators who answer ten times a second each, and send an answer again until it is acknowledged."""

    def __init__(self, links: list[str]) -> None:
        self.people = [Annotator(link, as_script=number % 2 == 0) for number, link in enumerate(links)]
        self.refusals = 0
        self._enough = False
        self._thread = threading.Thread(target=lambda: asyncio.run(self._all()))
        self._thread.start()

    async def _all(self) -> None:
        await asyncio.gather(*map(self._rate, self.people))

    async def _rate(self, person: Annotator) -> None:
        unacknowledged = False
        while unacknowledged or not self._enough:
            try:
                await (person.answer() if person.upcoming else person.open())
                unacknowledged = False
            except Failed:
                self.refusals, unacknowledged = self.refusals + 1, True
            await asyncio.sleep(0.1)

    def finish(self) -> dict[str, dict[str, int]]:
        self._enough = True
        self._thread.join()
        return {key: answers for person in self.people for key, answers in person.acknowledged.items()}


def kill(site: Running, random: Random, *commands: str) -> bool:
    found = [pid for command in commands for pid in descendants(site.process.pid, command)]
    with suppress(ProcessLookupError, IndexError):
        os.kill(random.choice(found), signal.SIGKILL)
        return True
    return False


def restart(server: PostgreSQL | Redis) -> bool:
    server.restart()
    return True


def lose_messages(lab: Installation) -> bool:
    with closing(sqlite3.connect(lab.home / "broker.sqlite3", timeout=30)) as broker, broker:
        broker.execute("DELETE FROM kombu_message")
    return True


def fill_disk(folder: Path, database: PostgreSQL | None) -> bool:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as ballast:
        with suppress(OSError):
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(folder).free - 2**24)
            ballast.seek(0, os.SEEK_END)
            while True:
                ballast.write(bytes(4096))
        time.sleep(2)
    if database and not database.answers():
        database.restart()  # As its service manager would.
    return True


def queue_import(site: Running, token: str, path: Path, name: str) -> None:
    with suppress(requests.RequestException), path.open("rb") as file:
        headers = {"Authorization": f"Bearer {token}"}
        requests.post(
            f"{site.url}/api/import", {"name": name}, files={"files": file}, headers=headers, timeout=60
        )


def check_judgments(lab: Installation, acknowledged: dict[str, dict[str, int]]) -> str:
    rows = list(csv.DictReader(io.StringIO(lab("study", "export", "s").stdout)))
    stored = {row["judgment"]: row for row in rows}
    lost = sum(
        any(stored.get(key, {}).get(name) != str(value) for name, value in answers.items())
        for key, answers in acknowledged.items()
    )
    doubled = len(rows) - len({(row["item"], row["system"], row["rater"]) for row in rows})
    overfull = sum(
        count > JUDGMENTS for count in Counter((row["item"], row["system"]) for row in rows).values()
    )
    return f"{len(acknowledged):,} acknowledged: {lost} lost, {doubled} doubled, {overfull} items past K"


def check_jobs(lab: Installation) -> str:
    eventually(lambda: not {"queued", "running"} & set(lab.job_states()), 600)
    jobs = lab.ask("[(job.options['name'], job.state, job.message) for job in Job.objects.all()]")
    sizes = lab.ask(
        "{d.name: Response.objects.filter(run__dataset=d).count() for d in Dataset.objects.all()}"
    )
    wrong = sum(
        sizes.get(name) != IMPORT_SIZE
        if state == "done"
        else not message or sizes.get(name, IMPORT_SIZE) != IMPORT_SIZE
        for name, state, message in jobs
    )
    causes = Counter(message.split(":")[0].split(",")[0] for _, state, message in jobs if state != "done")
    failed = causes.total()
    return f"{len(jobs) - failed} done, {failed} failed with a cause {dict(causes)}, {wrong} wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lab", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--small-disk", type=Path, metavar="FOLDER")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random, tempfile.tempdir = Random(options.seed), options.small_disk and str(options.small_disk)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = stack.enter_context(PostgreSQL()) if options.lab else None
        broker = stack.enter_context(Redis()) if options.lab else None
        urls = {"DATABASE_URL": database.url, "BROKER_URL": broker.url} if database and broker else {}
        lab = Installation(folder, **urls)
        write_responses(folder / "study.csv", STUDY_SIZE)
        write_responses(folder / "import.csv", IMPORT_SIZE)
        lab("import", "d", "study.csv")
        lab("study", "create", "s", "--data", "d", "--posts", STUDY_SIZE)
        token, site = lab("token").stdout.strip(), stack.enter_context(lab.serve())
        faults: dict[str, Fault] = {
            "web process killed": partial(kill, site, random, "evalsite.services.web", "spawn_main"),
            "worker killed": partial(kill, site, random, "--queue cpu"),
            "job killed": partial(kill, site, random, "evalsite.jobs.child"),
            "broker emptied": partial(restart, broker) if broker else partial(lose_messages, lab),
            **({"database restarted": partial(restart, database)} if database else {}),
            **({"disk filled": partial(fill_disk, folder, database)} if options.small_disk else {}),
        }
        load, dealt = Load(lab("study", "invite", "s", "--count", ANNOTATORS).stdout.split()), Counter[str]()
        while dealt.total() < options.faults:
            queue_import(site, token, folder / "import.csv", f"d{time.time_ns()}")
            time.sleep(random.uniform(0.3, 1.5))
            name = random.choice(list(faults))
            dealt[name] += faults[name]()
        acknowledged = load.finish()
        print(f"Faults: {dict(dealt)}; {load.refusals:,} requests had to be sent again")
        print("Judgments:", check_judgments(lab, acknowledged))
        print("Jobs:", check_jobs(lab))
        exported = lab("study", "export", "s").stdout
        lab("backup", "all.zip")
        restored = Installation(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        restored("restore", folder / "all.zip")
        print(
            "Export after backup and restore:",
            "equal" if restored("study", "export", "s").stdout == exported else "DIFFERS",
        )


if __name__ == "__main__":
    main()
