"""The parts of a report on judgments. Each adds its findings, tables, figures and JSON."""
