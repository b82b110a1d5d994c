"""Each part of the report: its tables, findings and JSON."""
