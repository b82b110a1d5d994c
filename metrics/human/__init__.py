"""Statistics of judgments by people: agreement, means, tests and their report. No Django here."""
