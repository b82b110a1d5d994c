"""From a file to its text. A file is surveyed in pieces first, so one past a limit costs little memory."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import chardet

from evalsite.errors import UserError
from evalsite.tables import limits
from evalsite.tables.sources import Source

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932"]
_SAMPLE_PIECES = 4
_OPENING_BYTES = 8_192
_UTF8_AS_WESTERN = re.compile("Ã[¡-¿]|â€|ðŸ")
"""An accent, a curly quote or an emoji."""


def plain_name(path: Path) -> Path:
    """`Replies.CSV.gz` is read as `replies.csv`."""
    return Path(path.name.lower().removesuffix(".gz"))


class Text:
    """A source that is known to decode, to hold no NUL and to have no more lines than a table may."""

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.source, self.name = source, source.name
        self.encoding = encoding or _detected(_sample(source))
        self._may_be_mixed = not encoding and codecs.lookup(self.encoding).name == "cp1252"
        self.line_ends = 0
        self._overlong_line = 0
        self._survey()

    @classmethod
    def of(cls, path: Path, encoding: str | None = None) -> "Text":
        return cls(Source.of(path), encoding)

    @contextmanager
    def open(self, newline: str | None = "") -> Iterator[IO[str]]:
        with self.source.open() as file:
            stream = io.TextIOWrapper(file, self.encoding, newline=newline)
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            yield stream

    def start(self, length: int) -> str:
        with self.open() as stream:
            return stream.read(length)

    def whole(self) -> str:
        return self.source.whole().decode(self.encoding).removeprefix("\ufeff")

    def check_lines(self) -> None:
        if self._overlong_line:
            raise UserError(f"{self.name}, row {self._overlong_line}: {limits.too_long('the row')}")

    def lines(self) -> list[str]:
        """Only at line ends: `str.splitlines` would also cut a response at U+2028 or a form feed."""
        self.check_lines()
        with self.open(newline=None) as stream:
            lines = stream.read().split("\n")
        if not lines[-1]:
            del lines[-1]
        if max(map(len, lines), default=0) > limits.MAX_CELL_LENGTH:
            number = next(n for n, line in enumerate(lines, 1) if len(line) > limits.MAX_CELL_LENGTH)
            raise UserError(f"{self.name}, row {number}: {limits.too_long('the row')}")
        return lines

    def _survey(self) -> None:
        unbroken = 0
        for piece in self._decoded_pieces():
            if (at := piece.find("\0")) >= 0:
                raise self._refusal(
                    piece[:at], "a NUL is not text; remove it, or save the file as CSV or xlsx"
                )
            if self._may_be_mixed and (garbled := _UTF8_AS_WESTERN.search(piece)):
                raise self._refusal(
                    piece[: garbled.start()],
                    "this is UTF-8, and other rows are Windows-1252; --encoding utf-8 finds those, "
                    "and --encoding cp1252 reads the file as it is",
                )
            ends = piece.count("\n") or piece.count("\r")
            unbroken = 0 if ends else unbroken + len(piece)
            self.line_ends += ends
            limits.check_shape(self.name, self.line_ends - 1)
            if unbroken > limits.MAX_LINE_LENGTH and not self._overlong_line:
                self._overlong_line = self.line_ends + 1

    def _refusal(self, before: str, cause: str) -> UserError:
        row = self.line_ends + before.count("\n") + 1
        return UserError(f"{self.name}, row {row}: {cause}.")

    def _decoded_pieces(self) -> Iterator[str]:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)  # Refuses codecs that are not for text.
            yield from codecs.iterdecode(self.source.pieces(), self.encoding)
        except LookupError as error:
            raise UserError(
                f"There is no encoding named {self.encoding}; try utf-8, gb18030 or cp932."
            ) from error
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            advice = "mend the row, save the file as UTF-8, or give --encoding"
            raise self._refusal(
                before.decode("latin-1"), f"this is not {self.encoding} text; {advice}"
            ) from error


def _sample(source: Source) -> bytes:
    """All of a small file. A large one is not held in memory: only its start, and what is not ASCII."""
    kept: list[bytes] = []
    line_ends = 0
    for piece in source.pieces():
        line_ends += piece.count(b"\n")
        if not (kept and piece.isascii()):
            kept.append(piece)
        if len(kept) == _SAMPLE_PIECES or line_ends > limits.MAX_ROWS:
            break
    return b"".join(kept)


def _detected(content: bytes) -> str:
    found = chardet.detect(
        content, include_encodings=ENCODINGS, max_bytes=len(content) or 1, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"  # It names none for binary data, which the survey then refuses.


def opening(path: Path, encoding: str | None = None) -> str:
    """How a file starts, for telling its layout. Empty for a pipe, which a look would use up."""
    if not path.is_file():
        return ""
    with Source.of(path).open() as file:
        content = file.read(_OPENING_BYTES)
    try:
        return content.decode(encoding or _detected(content), "replace").lstrip("\ufeff \r\n")
    except (LookupError, UnicodeError):
        return ""


def read_text(path: Path, encoding: str | None = None) -> str:
    return Text.of(path, encoding).whole()


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """Every line, the empty ones too, since those are empty responses."""
    return Text.of(path, encoding).lines()
