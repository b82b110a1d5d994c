"""The parts of a score report."""
