import logging
import re

_SECRET_IN_LINK = re.compile(r"/(a|join|sign-in)/[\w-]{20,}")


class WithoutSecrets(logging.Formatter):
    """Whoever reads the log must not be able to act as an annotator or a researcher."""

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET_IN_LINK.sub(r"/\1/…", super().format(record))
