"""Performing a job's action, and recording its progress and its end."""

import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from django.db import connection

from evalsite import progress
from evalsite.actions.options import Outcome
from evalsite.actions.parameters import perform
from evalsite.actions.registry import actions
from evalsite.database import surviving_outage
from evalsite.errors import UserError, cause_of
from evalsite.jobs.lifecycle import Attempt
from evalsite.jobs.sharing import inside_job
from evalsite.jobs.storage import opened_options, save_result
from evalsite.reports.structure import Report
from evalsite.tables.table import Table
from evalsite.wording import counted

PROGRESS_SECONDS = 0.5


def run(attempt: Attempt) -> None:
    """If the end cannot be written, the worker finds the job still running, and queues it again."""
    with surviving_outage():
        job, outside = attempt.row.get(), inside_job.set(True)
        try:
            with _progress_recorded(attempt):
                result = perform(actions()[job.action], opened_options(job.options))
            _record(attempt, result)
        except UserError as error:
            attempt.fail(str(error))
        except Exception as error:
            attempt.fail(cause_of(error), traceback.format_exc())
        finally:
            inside_job.reset(outside)


def _record(attempt: Attempt, result: Outcome | Report | Table) -> None:
    if isinstance(result, Outcome):
        attempt.succeed(result.message, result.url)
    else:
        summary = result.findings[:1] if isinstance(result, Report) else [counted(len(result), "row"), "."]
        attempt.succeed("".join(summary), result=save_result(attempt.job_id, result))


@contextmanager
def _progress_recorded(attempt: Attempt) -> Iterator[None]:
    """By a thread of its own, so that progress shows while the work is inside a transaction."""
    latest: deque[progress.Progress] = deque(maxlen=1)
    ended = threading.Event()

    def write() -> None:
        while not ended.wait(PROGRESS_SECONDS):
            if latest:
                with surviving_outage():
                    attempt.row.update(**asdict(latest.pop()))
        connection.close()

    threading.Thread(target=write, daemon=True).start()
    try:
        with progress.listening(latest.append):
            yield
    finally:
        ended.set()
