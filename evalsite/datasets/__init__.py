"""Importing, splitting and exporting datasets."""
