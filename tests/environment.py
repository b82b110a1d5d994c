"""Loaded before Django is, so that no test can touch the user's own installation."""

import atexit
import os
import shutil
import tempfile

os.environ["EVALSITE_HOME"] = home = tempfile.mkdtemp(prefix="evalsite-test-")
atexit.register(shutil.rmtree, home, ignore_errors=True)
for variable in ("EVALSITE_FILES", "EVALSITE_URL", "BROKER_URL", "DATABASE_URL"):
    os.environ.pop(variable, None)
if url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = url

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Playwright keeps an event loop running, beside which Django would refuse every query.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
