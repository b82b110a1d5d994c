"""The columns that datasets' files have, and what a table of responses holds. No Django here."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import count

from evalsite.datasets.list_cells import MAX_REFERENCES, check_references, holds_several, texts_in
from evalsite.datasets.shared_posts import share_posts, spaced
from evalsite.emotions import emotion_name
from evalsite.errors import UserError
from evalsite.tables.headers import spelling
from evalsite.tables.reading import without_cycle_collection
from evalsite.tables.table import Table
from evalsite.wording import listed, quoted

REFERENCE_COLUMNS = ["reference", *(f"reference_{number}" for number in range(2, MAX_REFERENCES + 1))]


def _numbered_reference(number: int) -> tuple[str, ...]:
    """The second is `ref 2` or `ref B`. Their order changes no score, so the last stands in for `ref 0`."""
    marks = (number, chr(ord("a") + number - 1), *([0] if number == MAX_REFERENCES else []))
    return tuple(f"{word} {mark}" for word in ("reference", "ref", "gold") for mark in marks)


FIELDS: dict[str, tuple[str, ...]] = {
    "post": ("posts", "prompt", "input", "query", "question", "message", "src", "帖子", "投稿"),
    "response": ("responses", "reply", "output", "hypothesis", "hyp", "prediction", "answer", "回复", "応答"),
    "system": ("model", "system name", "model name", "系统", "模型", "システム"),
    "emotion": ("intended emotion", "target emotion", "emotion label", "情绪", "情感", "感情"),
    "reference": (
        *("references", "ref", "gold", "target", "ground truth", "参考"),
        *(
            f"{kind} {word}"
            for kind in ("reference", "gold", "ground truth")
            for word in ("response", "reply")
        ),
        *_numbered_reference(1),
    ),
    **{column: _numbered_reference(number) for number, column in enumerate(REFERENCE_COLUMNS[1:], 2)},
    "context": ("history", "earlier turns"),
    "split": ("subset", "partition"),
    "id": ("post id",),
    "dialogue": ("dialog", "dialogue id", "dialog id", "conversation", "conversation id", "conv id"),
    "text": ("utterance", "sentence", "文本"),
    "speaker": ("sender",),
    "predicted_emotion": (),
}
SPLIT_NAMES = {
    "train": "train",
    "training": "train",
    "valid": "valid",
    "validation": "valid",
    "val": "valid",
    "dev": "valid",
    "test": "test",
}
_REMARKS = re.compile(
    "(note|remark|comment|date|time|timestamp|topic|category|domain|source|dataset|language|author|annotator"
    "|rater|status|label|sentiment|url|uuid|item|备注|備考|メモ)s?"
)
_NAMED_AS_RESPONSES = re.compile(r"(response|reply|output|hyp|hypothesis|prediction)(\d+|[a-c])")
UNNAMED = ""
"""The system of responses in a table without a `system` column."""


@dataclass
class Posts:
    """One entry in each list for each distinct post."""

    keys: list[str]
    """The `id` column, or else the post's number in the table."""
    texts: list[str]
    contexts: list[str]
    """Earlier turns as one cell, which `context_turns` takes apart."""
    references: list[list[str]]
    """A list for each reference column. An empty reference is a missing one."""
    emotions: list[str]
    """The label of the reference, where it is known."""
    splits: list[str]

    def __len__(self) -> int:
        return len(self.keys)


@dataclass
class SystemResponses:
    post_indices: list[int]
    emotions: list[str]
    """The intended ones; empty where none was asked for."""
    texts: list[str]


@dataclass
class Responses:
    posts: Posts
    systems: dict[str, SystemResponses]
    notes: list[str] = field(default_factory=list)
    """What was assumed or passed over in reading them."""


def read_responses(table: Table) -> Responses:
    """A row for each response, or a wide sheet with a column for each system."""
    if "post" not in table and "reference" not in table:
        table.require("post", "response")
    if "response" in table and all(map(holds_several, table["response"])):
        raise UserError(
            f"The responses of {table.name} are lists or objects; give each response as one text, in a row "
            "of its own or in a column for its system."
        )
    with without_cycle_collection():
        emotions = list(map(emotion_name, table.get("emotion")))
        names = system_names(table)
        notes = share_posts(table, [each for each in REFERENCE_COLUMNS if each in table], names, emotions)
        indices, first_rows = _find_posts(table, names, emotions)
        posts = _posts_of(table, first_rows)
        if columns := _system_columns(table):
            return Responses(
                posts, {name: SystemResponses(indices, emotions, table[name]) for name in columns}
            )
        systems = {name: SystemResponses([], [], []) for name in dict.fromkeys(names)}
        for name, index, emotion, text in zip(names, indices, emotions, table["response"], strict=True):
            system = systems[name]
            system.post_indices.append(index)
            system.emotions.append(emotion)
            system.texts.append(text)
        return Responses(posts, systems, notes + _unread_sentences(table))


def system_names(table: Table) -> list[str]:
    """Names that differ only in case or spacing are one system, under its first spelling."""
    first_spellings: dict[str, str] = {}
    spellings = {
        typed: first_spellings.setdefault("".join(typed.casefold().split()), spaced(typed))
        for typed in dict.fromkeys(table.get("system"))
    }
    names = list(map(spellings.__getitem__, table.get("system")))
    if len(first_spellings) > 1 and UNNAMED in first_spellings:
        raise table.refusal(names.index(UNNAMED), "the system is empty; name it, as the other rows do.")
    return names


def _text_columns(table: Table) -> list[str]:
    """Each unknown column of text but the remarks. Numbers are ratings or row numbers."""
    return [
        header
        for header, cells in table.columns.items()
        if header not in FIELDS
        and not _REMARKS.fullmatch(spelling(header))
        and not all(map(_is_number_or_empty, cells))
    ]


def _system_columns(table: Table) -> list[str]:
    """Those of a wide sheet, and none for a long table."""
    if "response" in table:
        others = [] if "system" in table else _text_columns(table)
        numbered = [header for header in others if _NAMED_AS_RESPONSES.fullmatch(spelling(header))]
        return ["response", *others] if numbered else []
    columns = _text_columns(table)
    if not columns or "system" in table:
        table.require("post", "response")
    return columns


def _unread_sentences(table: Table) -> list[str]:
    """A wide sheet looks like a long table when one of its systems is headed `output` or the like."""
    unread = [] if "system" in table else _text_columns(table)
    if not unread:
        return []
    return [
        f"{table.name} has a response column, so the text under {listed(map(quoted, unread))} was not read. "
        "If each column is a system, head the response column with its system's name too."
    ]


def _is_number_or_empty(cell: str) -> bool:
    return re.fullmatch(r"[\d\s.,+\[\]-]*|n/?a", cell, re.IGNORECASE) is not None


def _find_posts(table: Table, names: list[str], emotions: list[str]) -> tuple[list[int], list[int]]:
    """The index of each row's post, and the first row of each post."""
    content = [table[column] for column in ("context", "post", *REFERENCE_COLUMNS) if column in table]
    identities: Sequence[Hashable]
    if "id" in table:
        identities = [key.strip() for key in table["id"]]
        _check_ids(table, identities, list(zip(*content, strict=True)), names, emotions)
    else:
        identities = _numbered_repeats(list(zip(*content, strict=True)), names, emotions)
    first_rows: dict[Hashable, int] = {}
    rows = list(map(first_rows.setdefault, identities, count()))
    index_of_row = dict(zip(first_rows.values(), count(), strict=False))
    return list(map(index_of_row.__getitem__, rows)), list(first_rows.values())


def _numbered_repeats(
    content: list[tuple[str, ...]], names: list[str], emotions: list[str]
) -> Sequence[Hashable]:
    """Test sets repeat posts. A system's second answer to one belongs to its second occurrence."""
    answers = list(zip(content, names, emotions, strict=True))
    if len(set(answers)) == len(answers):
        return content
    seen: Counter[Hashable] = Counter()
    identities = []
    for answer in answers:
        identities.append((answer[0], seen[answer]))
        seen[answer] += 1
    return identities


def _check_ids(
    table: Table,
    keys: Sequence[Hashable],
    content: list[tuple[str, ...]],
    names: list[str],
    emotions: list[str],
) -> None:
    first_rows: dict[Hashable, int] = {}
    answered: dict[Hashable, int] = {}
    for row, answer in enumerate(zip(keys, names, emotions, strict=True)):
        key = answer[0]
        if not key:
            raise table.refusal(row, "the id is empty; give the post one, or remove the id column.")
        if content[first := first_rows.setdefault(key, row)] != content[row]:
            raise table.refusal(
                row,
                f"id {quoted(str(key))} has another post or reference in row {table.row_number(first)}; "
                "give each post its own id, or remove the id column.",
            )
        if (earlier := answered.setdefault(answer, row)) != row:
            raise table.refusal(
                row,
                f"this system already answered id {quoted(str(key))} in row {table.row_number(earlier)}; "
                "remove one of the two rows.",
            )


def _posts_of(table: Table, rows: list[int]) -> Posts:
    def cells(column: list[str]) -> list[str]:
        return column if len(rows) == len(column) else list(map(column.__getitem__, rows))

    keys = (
        [key.strip() for key in cells(table["id"])]
        if "id" in table
        else list(map(str, range(1, len(rows) + 1)))
    )
    references = [cells(table[column]) for column in REFERENCE_COLUMNS if column in table]
    return Posts(
        keys=keys,
        texts=cells(table.get("post")),
        contexts=cells(table.get("context")),
        references=_unpack_lists(references[0]) if len(references) == 1 else references,
        emotions=[""] * len(rows),
        splits=cells(read_splits(table)),
    )


def _unpack_lists(cells: list[str]) -> list[list[str]]:
    """A JSON record may hold its references as one list."""
    if not any(cell.startswith("[") for cell in cells):
        return [cells]
    check_references(lists := list(map(texts_in, cells)))
    return as_columns(lists)


def as_columns(lists: Sequence[Sequence[str]]) -> list[list[str]]:
    width = max(map(len, lists), default=0)
    return [[texts[index] if index < len(texts) else "" for texts in lists] for index in range(width)]


def read_splits(table: Table) -> list[str]:
    typed = table.get("split")
    names = {cell: SPLIT_NAMES.get(cell.strip().casefold(), "") for cell in dict.fromkeys(typed)}
    for cell, name in names.items():
        if cell.strip() and not name:
            raise table.refusal(
                typed.index(cell), f"the split is {quoted(cell)}; write train, valid or test."
            )
    return list(map(names.__getitem__, typed))


def split_in_name(file_name: str) -> str:
    """`dev_sent_emo.csv` is a validation file, and `contest.csv` is no test file."""
    found = {
        SPLIT_NAMES[word] for word in re.findall(r"[^\W\d_]+", file_name.casefold()) if word in SPLIT_NAMES
    }
    if len(found) > 1:
        raise UserError(f"The name {file_name} says both {listed(sorted(found))}; choose one with --split.")
    return "".join(found)


def context_turns(cell: str) -> list[str]:
    """A turn on each line, or a list of turns."""
    if (turns := texts_in(cell)) != [cell]:
        return turns
    return [turn for turn in re.split(r"\r?\n", cell) if turn.strip()]


def context_cell(turns: list[str]) -> str:
    cell = "\n".join(turns)
    return cell if context_turns(cell) == turns else json.dumps(turns, ensure_ascii=False)
