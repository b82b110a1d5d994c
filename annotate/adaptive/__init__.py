"""Studies that take fewer judgments: the lean design, the adaptive one, and their planner."""
