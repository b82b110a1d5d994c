"""The time and memory of a whole command, start-up included."""

import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

# A child's peak memory starts at its parent's size, so a small process stands between us and the command.
_MEASURED = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True).stdout
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
text = output[:10**7].decode(errors="replace")
print(json.dumps([seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text]))
"""

EVALSITE = (sys.executable, "-P", "-m", "evalsite")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def cost_of(command: Sequence[object], repeats: int = 1, **options: Any) -> Cost:
    """The quickest of some runs. `options` go to `subprocess.run`."""

    def once() -> Cost:
        arguments = [sys.executable, "-c", _MEASURED, *map(str, command)]
        done = subprocess.run(arguments, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return Cost(*json.loads(done.stdout))

    return min(once() for _ in range(repeats))
