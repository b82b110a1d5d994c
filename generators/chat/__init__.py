"""Talking to systems: from a page, and one system with another."""
