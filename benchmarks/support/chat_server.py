"""A stand-in for a chat server, on a loopback port. It answers as it is told, faults included."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True)
class Call:
    path: str
    headers: dict[str, str]
    body: dict[str, Any]
    time: float

    @property
    def prompt(self) -> str:
        return str(self.body["messages"][-1]["content"])


@dataclass(frozen=True)
class Answer:
    body: Any
    """JSON, or bytes as they are, or None to hang up."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


def completion(text: str | None, ending: str = "stop", **message: str) -> Answer:
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": ending}
    return Answer({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}})


def failure(status: int, message: str = "no", code: str = "", **headers: str) -> Answer:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Answer({"error": {"message": message, "code": code}}, status, named)


class ChatServer(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, answer: Callable[[Call], Answer]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.calls: list[Call] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ChatServer

    def handle(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # The client gave up, or was killed.
            super().handle()

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = Call(
            self.path, {name.lower(): value for name, value in self.headers.items()}, body, time.monotonic()
        )
        self.server.calls.append(call)
        answer = self.server.answer(call)
        if answer.body is None:
            self.close_connection = True
            return
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response_only(answer.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(content),
            **answer.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
