"""Taking turns at SQLite's one write lock."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection, transaction


@contextmanager
def writing() -> Iterator[None]:
    """A transaction, for writers that are many or busy.

    SQLite's waiting writers sleep for up to 100 ms between tries, so one can miss its turn for seconds.
    Those who wait here are woken by the system as soon as the lock is free.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    turn = os.open(settings.HOME, os.O_RDONLY)
    try:
        fcntl.flock(turn, fcntl.LOCK_EX)
        with transaction.atomic():
            yield
    finally:
        os.close(turn)
