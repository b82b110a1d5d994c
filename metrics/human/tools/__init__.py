"""Judgments as other tools export them. Each module turns one tool's table into a row for each judgment.

A module has `recognises(table) -> bool` and `convert(table) -> (table, notes)`.
"""
