"""Cells that hold several texts: a post's references, or its earlier turns."""

import ast
import json
from collections.abc import Sequence
from contextlib import suppress

from evalsite.errors import UserError

MAX_REFERENCES = 20
_LONGEST_MEAN_WORD = 2.5
"""Of Chinese or Japanese, in characters."""


def texts_in(cell: str) -> list[str]:
    """A JSON list, or a Python one as pandas writes it to a CSV file. Anything else is one text."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return [cell]
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            texts = parse(cell)
            return (
                texts if isinstance(texts, list) and all(isinstance(each, str) for each in texts) else [cell]
            )
    return [cell]


def holds_several(cell: str) -> bool:
    """A list or an object, as a JSON file's nested values are read."""
    return texts_in(cell) != [cell] or (cell.startswith('{"') and cell.endswith("}"))


def check_references(lists: Sequence[Sequence[str]]) -> None:
    """Given as a list for each post."""
    if _are_tokens(lists[:1_000]):
        raise UserError("The references are lists of tokens; join each one's tokens with spaces.")
    if (most := max(map(len, lists), default=0)) > MAX_REFERENCES:
        raise UserError(f"A post has {most:,} references; give each at most {MAX_REFERENCES}.")


def _are_tokens(lists: Sequence[Sequence[str]]) -> bool:
    texts = [text for each in lists for text in each if text]
    if len(texts) <= 3 * len(lists) or any(" " in text for text in texts):
        return False
    mostly_ascii = 2 * sum(map(str.isascii, texts)) > len(texts)
    return mostly_ascii or sum(map(len, texts)) <= _LONGEST_MEAN_WORD * len(texts)


def unpacked(cells: list[str]) -> list[list[str]]:
    """A JSON record may hold its references as one list."""
    if not any(cell.startswith("[") for cell in cells):
        return [cells]
    check_references(lists := list(map(texts_in, cells)))
    return as_columns(lists)


def as_columns(lists: Sequence[Sequence[str]]) -> list[list[str]]:
    width = max(map(len, lists), default=0)
    return [[texts[index] if index < len(texts) else "" for texts in lists] for index in range(width)]
