"""The demo on a new installation: `python -m benchmarks.demo [--keep FOLDER]`."""

import argparse
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import requests

from benchmarks.studies import resident_megabytes
from tests.installation import Installation, eventually


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make the installation in FOLDER/home")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lab, peak, start = Installation(options.keep or Path(folder)), 0.0, time.perf_counter()
        with lab.serve(command="demo") as site:

            def watch_memory() -> None:
                nonlocal peak
                while site.process.poll() is None:
                    with suppress(OSError):  # A process may end while it is read.
                        peak = max(peak, resident_megabytes(site.process.pid))
                    time.sleep(0.2)

            threading.Thread(target=watch_memory, daemon=True).start()
            researcher = requests.Session()
            researcher.get(site.link)
            eventually(lambda: "badge running" in researcher.get(site.url).text)
            running = time.perf_counter() - start
            site.line_after("Annotate:", seconds=1800)
            ready = time.perf_counter() - start
        for title, seconds in lab.ask(
            "[(job.title, job.duration.seconds) for job in Job.objects.order_by('pk')]"
        ):
            print(f"{seconds:4} s  {title}")
    print("| | Measured | Target |\n|---|---|---|")
    print(f"| The researcher's link, with a job running on its page | {running:.1f} s | 20 s |")
    print(f"| The `Annotate:` line | {ready:.0f} s | 300 s |")
    print(f"| Peak resident memory, all processes summed | {peak / 1024:.2f} GB | 3 GB |")


if __name__ == "__main__":
    main()
