"""Timings and simulations, each run with `python -m benchmarks.NAME`."""
