"""From a file to its text."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path

import chardet

from evalsite.errors import UserError
from evalsite.tables import limits

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932"]


def plain_name(path: Path) -> Path:
    """`Replies.CSV.gz` is read as `replies.csv`."""
    return Path(path.name.lower().removesuffix(".gz"))


def read_bytes(path: Path) -> bytes:
    try:
        limits.check_size(path.name, path.stat().st_size)
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as file:
            # Seeking discards what it unpacks, so a file that is too large is refused in little memory.
            limits.check_size(path.name, file.seek(limits.MAX_BYTES + 1))
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path.name} is not a whole gzip file; copy or compress it again.") from error
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}); check the name.") from error


def open_archive(name: str, content: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except zipfile.BadZipFile as error:
        raise UserError(f"{name} is damaged, or is not what its ending says; save it again.") from error
    limits.check_size(name, sum(member.file_size for member in archive.infolist()))
    return archive


def decode(name: str, content: bytes, encoding: str | None = None) -> str:
    if not content:
        return ""
    encoding = (
        encoding or chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content))["encoding"]
    )
    try:
        text = content.decode(encoding or "utf-8")
    except LookupError as error:
        raise UserError(f"There is no encoding named {encoding}; try utf-8, gb18030 or cp932.") from error
    except UnicodeError as error:
        raise UserError(
            f"{name} is not {encoding or 'readable'} text; save it as UTF-8, or give --encoding."
        ) from error
    if "\0" in text:
        raise UserError(f"{name} is not a text file; save it as CSV, TSV, xlsx or JSON.")
    return text.removeprefix("\ufeff")


def read_text(path: Path, encoding: str | None = None) -> str:
    return decode(path.name, read_bytes(path), encoding)


def split_lines(name: str, text: str) -> list[str]:
    """Only at line ends: `str.splitlines` would also cut a response at U+2028 or a form feed."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    limits.check_rows(name, text.count("\n"))
    return text.removesuffix("\n").split("\n") if text else []


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """Every line, the empty ones too, since those are empty responses."""
    return split_lines(path.name, read_text(path, encoding))
