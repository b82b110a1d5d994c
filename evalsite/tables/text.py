"""From a file to its text. A file is surveyed in pieces first, so one past a limit costs little memory."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import chardet

from evalsite.errors import UserError
from evalsite.tables import limits

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932"]
PIECE = 1 << 20
_EVIDENCE_PIECES = 4
_OPENING_BYTES = 8_192
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


def plain_name(path: Path) -> Path:
    """`Replies.CSV.gz` is read as `replies.csv`."""
    return Path(path.name.lower().removesuffix(".gz"))


class Source:
    """A file's bytes, unpacked if it is gzipped. They can be read again, even from a pipe."""

    def __init__(self, name: str, opener: Callable[[], IO[bytes]]) -> None:
        self.name, self._opener = name, opener

    @classmethod
    def of(cls, path: Path) -> "Source":
        source = cls(path.name, lambda: path.open("rb"))
        with source._explained():
            limits.check_size(path.name, path.stat().st_size)
            if path.is_file():
                return source
            with path.open("rb") as pipe:
                content = b"".join(_pieces(path.name, pipe, limits.check_size))
        return cls(path.name, partial(io.BytesIO, content))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._explained(), self._opener() as file:
            zipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield gzip.GzipFile(fileobj=file) if zipped else file  # type: ignore[misc]

    def pieces(self, check: Callable[[str, int], None] = limits.check_size) -> Iterator[bytes]:
        with self.open() as file:
            yield from _pieces(self.name, file, check)

    def whole(self) -> bytes:
        return b"".join(self.pieces(limits.check_whole_size))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{self.name} is not a whole gzip file; copy or compress it again.") from error
        except OSError as error:
            raise UserError(f"Cannot read {self.name} ({error.strerror}); check the name.") from error


def _pieces(name: str, file: IO[bytes], check: Callable[[str, int], None]) -> Iterator[bytes]:
    size = 0
    while piece := file.read(PIECE):
        check(name, size := size + len(piece))
        yield piece


class Text:
    """A source that is known to decode, to hold no NUL and to have no more lines than a table may."""

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.source, self.name = source, source.name
        self.encoding = encoding or _detected(_evidence(source))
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
            lines = [line.removesuffix("\n") for line in stream]
        if max(map(len, lines), default=0) > limits.MAX_CELL_LENGTH:
            number = next(n for n, line in enumerate(lines, 1) if len(line) > limits.MAX_CELL_LENGTH)
            raise UserError(f"{self.name}, row {number}: {limits.too_long('the row')}")
        return lines

    def _survey(self) -> None:
        unbroken = 0
        for piece in self._decoded_pieces():
            if "\0" in piece:
                row = self.line_ends + piece.count("\n", 0, piece.index("\0")) + 1
                raise UserError(
                    f"{self.name}, row {row}: a NUL is not text; remove it, or save the file as CSV or xlsx."
                )
            ends = piece.count("\n") or piece.count("\r")
            unbroken = 0 if ends else unbroken + len(piece)
            self.line_ends += ends
            limits.check_shape(self.name, self.line_ends - 1)
            if unbroken > limits.MAX_LINE_LENGTH and not self._overlong_line:
                self._overlong_line = self.line_ends + 1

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
            row = self.line_ends + before.count(b"\n") + 1
            raise UserError(
                f"{self.name}, row {row}: this is not {self.encoding} text; "
                "mend the row, save the file as UTF-8, or give --encoding."
            ) from error


def _evidence(source: Source) -> bytes:
    """The start, and what is not ASCII: a file's first accent may come after a million plain rows."""
    kept: list[bytes] = []
    line_ends = 0
    for piece in source.pieces():
        line_ends += piece.count(b"\n")
        if not (kept and piece.isascii()):
            kept.append(piece)
        if len(kept) == _EVIDENCE_PIECES or line_ends > limits.MAX_ROWS:
            break
    return b"".join(kept)


def _detected(content: bytes) -> str:
    found = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) or 1)["encoding"]
    if found == "Windows-1252":
        # One damaged byte must be refused with its row, and not garble the rest of a UTF-8 file.
        sound = content.decode(errors="ignore")
        if len(sound) - len(sound.encode("ascii", "ignore")) > len(content) - len(sound.encode()):
            return "utf-8"
    return found or "utf-8"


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


def open_archive(name: str, content: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _ARCHIVE_ERRORS as error:
        raise UserError(f"{name} is damaged, or is not what its ending says; save it again.") from error
    limits.check_size(name, sum(member.file_size for member in archive.infolist()))
    return archive


def member_source(name: str, archive: zipfile.ZipFile, member: str) -> Source:
    limits.check_whole_size(name, archive.getinfo(member).file_size)
    try:
        with archive.open(member) as file:
            return Source(name, partial(io.BytesIO, file.read(limits.MAX_WHOLE_BYTES)))
    except _ARCHIVE_ERRORS as error:
        raise UserError(f"{name} is damaged or encrypted; download it again.") from error


def read_text(path: Path, encoding: str | None = None) -> str:
    return Text.of(path, encoding).whole()


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """Every line, the empty ones too, since those are empty responses."""
    return Text.of(path, encoding).lines()
