"""Failed and cancelled work keeps its files for a retry, but not for ever."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from evalsite.jobs.storage import KEPT_DAYS, input_folders
from evalsite.models import Job
from evalsite.storage import UPLOADS, WORK, stored_path


def remove_leftovers() -> None:
    unfinished = Job.objects.filter(state__in=Job.UNFINISHED).values_list("options", flat=True)
    needed = {folder for options in unfinished for folder in input_folders(options)}
    line = time.time() - timedelta(days=KEPT_DAYS).total_seconds()
    for folder in (*stored_path(UPLOADS).glob("*"), *stored_path(WORK).glob("*")):
        # A file that vanishes meanwhile shows that the folder is in use, or that another worker was first.
        with suppress(FileNotFoundError):
            if folder not in needed and _last_written(folder) < line:
                shutil.rmtree(folder, ignore_errors=True)


def _last_written(folder: Path) -> float:
    return max(path.stat().st_mtime for path in (folder, *folder.rglob("*")))
