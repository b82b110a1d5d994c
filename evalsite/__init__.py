"""The shared ground: settings, accounts, jobs, datasets, tables, reports and the page shell."""

__version__ = "0.1.0"
