"""The Celery app. A message carries only a job's id, so one that is lost or doubled does no harm."""

import logging

from celery import Celery
from django.conf import settings
from kombu import Queue
from kombu.exceptions import OperationalError
from kombu.transport import TRANSPORT_ALIASES

from evalsite.models import Job

TASK = "evalsite.run_job"

TRANSPORT_ALIASES["embedded"] = "evalsite.jobs.embedded:Transport"
_EMBEDDED = f"embedded+sqlite:///{settings.HOME / 'broker.sqlite3'}"

# A busy worker holds its next message unacknowledged. RabbitMQ drops one that does so for half an hour.
_PATIENT = {"x-consumer-timeout": 30 * 24 * 3600 * 1000}

app = Celery("evalsite", fixups=[], set_as_current=False)
app.conf.update(
    broker_url=settings.BROKER_URL or _EMBEDDED,
    task_queues=[Queue(name, routing_key=name, queue_arguments=_PATIENT) for name in Job.QUEUES],
    task_default_queue=Job.QUEUES[0],
    task_ignore_result=True,
    # Acknowledged early, which is the default: on Redis, a late acknowledgement runs a long job twice.
    worker_prefetch_multiplier=1,
    # Or a busy worker takes the message that an idle one should have had. Only Redis can do without.
    worker_disable_prefetch=settings.BROKER_URL.startswith("redis"),
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


def send(job_id: int, queue: str) -> None:
    with app.connection_for_write() as connection:
        try:
            connection.ensure_connection(max_retries=0)
            app.send_task(TASK, [job_id], queue=queue, connection=connection, retry=False)
        except (OperationalError, *connection.connection_errors) as error:
            logging.getLogger(__name__).warning(
                "The broker is away, so job %s is sent later: %s", job_id, error
            )
