"""Every command, page, endpoint and Python function, timed: `python -m benchmarks.interfaces`."""
