from functools import lru_cache

from annotate.models import SavedProtocol
from annotate.protocols.finding import protocol_source
from annotate.protocols.reading import PRESETS, parse_protocol
from annotate.protocols.schema import Protocol

_parsed = lru_cache(maxsize=256)(parse_protocol)


def every_protocol() -> dict[str, Protocol]:
    """The presets, and then the saved ones, in one query."""
    saved = SavedProtocol.objects.order_by("-created").values_list("name", "source")
    sources = {name: protocol_source(name) for name in PRESETS} | dict(saved)
    return {name: _parsed(source, name) for name, source in sources.items()}
