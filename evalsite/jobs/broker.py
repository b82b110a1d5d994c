"""The Celery app. A message carries only a job's id, so one that is lost or doubled does no harm."""

import logging
from typing import Any

from celery import Celery
from django.conf import settings
from kombu import Queue
from kombu.exceptions import OperationalError

from evalsite.models import Job

TASK = "evalsite.run_job"

_EMBEDDED: dict[str, Any] = {
    "broker_url": f"sqla+sqlite:///{settings.HOME / 'broker.sqlite3'}",
    "broker_transport": "evalsite.jobs.embedded:Transport",
}

app = Celery("evalsite", fixups=[], set_as_current=False)
app.conf.update(
    {"broker_url": settings.BROKER_URL} if settings.BROKER_URL else _EMBEDDED,
    task_queues=[Queue(name, routing_key=name) for name in Job.QUEUES],
    task_default_queue=Job.QUEUES[0],
    task_ignore_result=True,
    # Acknowledged early, which is the default: on Redis, a late acknowledgement runs a long job twice.
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


def send(job_id: int, queue: str) -> None:
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            app.send_task(TASK, [job_id], queue=queue, connection=connection, retry=False)
    except (OperationalError, *connection.connection_errors) as error:
        logging.getLogger(__name__).warning(
            "Job %s will be sent later, as the broker is away: %s", job_id, error
        )
