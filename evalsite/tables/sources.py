"""The bytes of a file, a pipe or a zip file's member. They come in pieces, so limits cost little memory."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from evalsite.errors import UserError
from evalsite.tables import limits

PIECE = 1 << 20
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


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
