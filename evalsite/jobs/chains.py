"""A series of jobs, each of which starts when the one before is done."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from evalsite import progress
from evalsite.actions.registry import actions
from evalsite.jobs.lifecycle import retry, submit
from evalsite.models import Job

POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Step:
    title: str
    action: str
    options: Mapping[str, Any]


def start_chain(name: str, steps: Sequence[Step]) -> list[Job]:
    """A chain that exists already goes on from where it stopped."""
    with transaction.atomic():
        jobs = list(Job.objects.filter(chain=name).order_by("pk"))
        for job in jobs:
            retry(job)
        for step in () if jobs else steps:
            after = jobs[-1] if jobs else None
            jobs.append(
                submit(actions()[step.action], step.options, title=step.title, chain=name, after=after)
            )
    return jobs


def follow(jobs: Sequence[Job], pause: Callable[[float], bool]) -> Iterator[Job]:
    """Each job as it ends. One that fails is waited for again, since somebody may retry it."""
    for number, job in enumerate(jobs, 1):
        told = None
        while True:
            job.refresh_from_db()
            if job.is_finished and told != job.finished:
                told = job.finished
                yield job
            if job.state == Job.State.DONE:
                break
            if not job.is_finished:
                detail = " ".join(filter(None, (job.stage, job.detail)))
                progress.report(f"[{number}/{len(jobs)}] {job}", job.fraction, detail)
            if not pause(POLL_SECONDS):
                return
