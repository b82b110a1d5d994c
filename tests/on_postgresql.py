"""Runs tests on a PostgreSQL server of their own: `python -m tests.on_postgresql tests/annotate`."""

import os
import subprocess
import sys

from tests.servers import PostgreSQL

with PostgreSQL() as database:
    command = [sys.executable, "-m", "pytest", "--numprocesses", "2", *sys.argv[1:]]
    sys.exit(subprocess.call(command, env=os.environ | {"TEST_DATABASE_URL": database.url}))
