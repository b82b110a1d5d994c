"""The columns of a table of judgments, under the names that people give them."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from evalsite.errors import UserError
from evalsite.tables.headers import spelling
from evalsite.tables.table import Table
from metrics.human.coding import Coded, Ints, Mask

_OTHER_NAMES = {
    "item": "item id|item no|sample|sample id|example|example id|task|task id|subject|unit|hit id|条目|項目",
    "rater": "rater id|rater name|annotator|annotator id|annotator name|judge|judge id|worker|worker id|coder"
    "|evaluator|participant|participant id|prolific pid|标注者|标注员|评分者|評価者",
    "system": "system name|system id|model|model name|系统|模型|システム",
    "system_a": "system 1|model a|model 1",
    "system_b": "system 2|model b|model 2",
    "left": "left system|system left|shown left",
    "right": "right system|system right",
    "post": "prompt|query|帖子",
    "post_id": "prompt id|context id",
    "emotion": "intended emotion|target emotion|情感|情绪|感情",
    "judgment": "judgment id|judgement|judgement id",
    "status": "assignment status",
    "rater_kind": "rater type|annotator kind|annotator type",
    "question": "criterion|aspect|dimension",
    "response": "reply|回复|応答",
    "response_a": "response 1|reply a",
    "response_b": "response 2|reply b",
    "seconds": "duration|time taken|work time in seconds|lead time",
    "design": "",
}
FIELDS = {name: [*filter(None, others.split("|"))] for name, others in _OTHER_NAMES.items()}

ABOUT_ITEMS = (
    *("system", "system_a", "system_b", "left", "right"),
    *("post", "post_id", "emotion", "response", "response_a", "response_b"),
)
INPUT = "Input."
"""Starts the header of what another tool showed to its raters."""

_NAMES = ("item", "rater", "post", "post_id", "judgment")
"""In these, a full-width digit is the same as a plain one."""
ID_HEADERS = ("id", "idx", "index", "no", "#", "row", "编号", "序号")
_NEVER_QUESTIONS = re.compile(
    r"(comment|note|remark|flag|revision)s?|(reference|context|text)\d*|time(stamp)?|date|split|study|order|round"
    r"|(created|updated|saved|submitted|answered)(at|on)?|mean|average|avg|median|majority|total|sum|备注|備考"
)


def may_be_question(header: str) -> bool:
    name = spelling(header)
    is_id = name in ID_HEADERS or re.search(r"[ _.]id$", header, re.IGNORECASE)
    return not (header in FIELDS or is_id or header.startswith(INPUT)) and not _NEVER_QUESTIONS.fullmatch(
        name
    )


@dataclass
class Sheet:
    """A table on its way to being judgments. A column is coded when it is first asked for."""

    table: Table
    rows: Ints
    """Where each row is in the table."""
    headers: list[str]
    warnings: list[str] = field(default_factory=list)
    _coded: dict[str, Coded] = field(default_factory=dict)
    _moved: bool = False

    @classmethod
    def of(cls, table: Table) -> "Sheet":
        filled = [header for header, cells in table.columns.items() if any(map(str.strip, cells))]
        return cls(table, np.arange(len(table)), filled)

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, header: str) -> bool:
        return header in self.headers

    def __getitem__(self, header: str) -> Coded:
        """A column that is absent is empty."""
        if header not in self:
            return Coded.filled("", len(self))
        if header not in self._coded:
            column = Coded.of(self.table[header]).relabelled(str.strip)
            if header in _NAMES and not all(map(str.isascii, column.labels)):
                column = column.relabelled(partial(unicodedata.normalize, "NFKC"))
            self._coded[header] = column.take(self.rows) if self._moved else column
        return self._coded[header]

    def __setitem__(self, header: str, column: Coded) -> None:
        self._coded[header] = column
        if header not in self:
            self.headers.append(header)

    def pop(self, header: str) -> Coded:
        column = self[header]
        self.headers.remove(header)
        return column

    def keep(self, rows: Ints | Mask) -> None:
        if rows.dtype != np.bool_ or not rows.all():
            self.rows, self._moved = self.rows[rows], True
            self._coded = {header: column.take(rows) for header, column in self._coded.items()}

    def row_number(self, row: int) -> int:
        return self.table.row_number(int(self.rows[row]))

    def refusal(self, wrong: Mask, cause: str) -> UserError:
        """About the first row that is wrong."""
        return self.table.refusal(int(self.rows[wrong.argmax()]), cause)
