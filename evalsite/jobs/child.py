"""The fresh process in which one attempt at a job runs: `python -m evalsite.jobs.child JOB ATTEMPT`."""

import os
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from evalsite import progress
from evalsite.errors import cause_of
from evalsite.home import set_up_django
from evalsite.processes import when_parent_leaves

if TYPE_CHECKING:
    from evalsite.jobs.lifecycle import Attempt

PROGRESS_INTERVAL = 0.5


class ProgressWriter:
    """Writes from a thread of its own, so that progress shows while the work is inside a transaction."""

    def __init__(self, attempt: "Attempt") -> None:
        self.attempt = attempt
        self.latest: progress.Progress | None = None
        threading.Thread(target=self._write, daemon=True).start()

    def __call__(self, state: progress.Progress) -> None:
        self.latest = state

    def _write(self) -> None:
        from evalsite.database import surviving_outage

        written = None
        while True:
            time.sleep(PROGRESS_INTERVAL)
            if (state := self.latest) and state != written:
                with surviving_outage():
                    self.attempt.row.update(stage=state.stage, fraction=state.fraction, detail=state.detail)
                    written = state


def run(attempt: "Attempt") -> None:
    from django.db import InterfaceError, OperationalError

    from evalsite.actions.parameters import perform
    from evalsite.actions.registry import actions
    from evalsite.errors import UserError
    from evalsite.jobs.sharing import inside_job
    from evalsite.jobs.storage import opened_options

    job = attempt.row.get()
    inside_job.set(True)
    try:
        with progress.listening(ProgressWriter(attempt)):
            result = perform(actions()[job.action], opened_options(job.options))
        _record(attempt, result)
    except UserError as error:
        attempt.fail(str(error))
    except Exception as error:
        with suppress(InterfaceError, OperationalError):
            attempt.fail(cause_of(error), traceback.format_exc())


def _record(attempt: "Attempt", result: Any) -> None:
    from evalsite.actions.options import Outcome
    from evalsite.jobs.storage import save_result
    from evalsite.reports.structure import Report
    from evalsite.wording import counted

    if isinstance(result, Outcome):
        attempt.succeed(result.message, str(result.url))
    else:
        summary = (
            " ".join(result.findings[:1]) if isinstance(result, Report) else counted(len(result), "row") + "."
        )
        attempt.succeed(summary, result=save_result(attempt.job_id, result))


def main() -> None:
    when_parent_leaves(lambda: os._exit(1))
    set_up_django()
    from evalsite.jobs.lifecycle import Attempt

    run(Attempt(*map(int, sys.argv[1:])))


if __name__ == "__main__":
    main()
