"""Filters for the researchers' pages."""
