"""What one file may hold, after decompression. The EmoDS paper's corpus has 4.4 million pairs."""

from evalsite.errors import UserError

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000
MAX_CELL_LENGTH = 100_000


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{name} holds more than {MAX_BYTES / 1024**3:g} GB; split it into smaller files.")


def check_rows(name: str, count: int) -> None:
    if count > MAX_ROWS:
        raise UserError(f"{name} has more than {MAX_ROWS:,} rows; split it into smaller files.")
