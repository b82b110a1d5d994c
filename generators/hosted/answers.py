"""Reading what a chat server sends."""

import json
from contextlib import suppress
from typing import Any

from evalsite.systems import Reply, Status
from generators.hosted.model import finished

LONGEST_REPLY = 20_000
_ENDINGS = {"length": Status.CUT_OFF, "content_filter": Status.REFUSED, "refusal": Status.REFUSED}
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def read_completion(body: str) -> Reply:
    with suppress(*_MALFORMED):
        answer = json.loads(body)
        choice, usage = answer["choices"][0], answer.get("usage") or {}
        message, ending = choice["message"], choice.get("finish_reason")
        if ending not in ("error", "abort"):
            status = Status.REFUSED if message.get("refusal") else _ENDINGS.get(ending, Status.OK)
            text = _text(message.get("refusal") or message.get("content") or "")
            tokens = (int(usage.get(key) or 0) for key in ("prompt_tokens", "completion_tokens"))
            return finished(text[:LONGEST_REPLY], Status.CUT_OFF if text[LONGEST_REPLY:] else status, *tokens)
    return Reply(f"not a chat completion: {complaint(body)}", Status.FAILED)


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def complaint(body: str) -> str:
    """The server's own words, as part of one line."""
    with suppress(*_MALFORMED):
        said = json.loads(body)
        said = said.get("error") or said.get("detail") or said["message"]
        body = str(said["message"] if isinstance(said, dict) else said)
    printable = "".join(character if character.isprintable() else " " for character in body[:1000])
    return " ".join(printable.split())[:200].rstrip(".")
