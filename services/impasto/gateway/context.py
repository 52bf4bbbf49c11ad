"""What routes need, and reading request bodies within a limit."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from litestar import Request
from litestar.types import Scope

from impasto.archive.progress import Work
from impasto.assistant.service import Assistant
from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import invalid
from impasto.engine.engine import Engine
from impasto.eventlog.epochs import Epochs
from impasto.gateway.tokens import Tokens
from impasto.tools.toolbox import Toolbox

AnyRequest = Request[Any, Any, Any]

MAX_CALL_BYTES = MAX_FILE_BYTES * 3 // 2
"""A file of the largest size, as base64 or escaped JSON."""


@dataclass(frozen=True)
class Gateway:
    toolbox: Toolbox
    tokens: Tokens
    epochs: Epochs
    port: int
    assistant: Assistant
    data: Path
    """The data folder."""
    work: Work = field(default_factory=Work)

    @property
    def engine(self) -> Engine:
        return self.toolbox.services.engine


def gateway_of(scope: Scope) -> Gateway:
    return cast(Gateway, scope["litestar_app"].state["gateway"])


async def read_body(request: AnyRequest, limit: int) -> bytes:
    stated = next((int(value) for name, value in request.scope["headers"] if name == b"content-length"), 0)
    chunks, size = [], 0
    while max(size, stated) <= limit:
        message = await request.receive()
        if message["type"] != "http.request":
            raise invalid("INVALID_JSON", "The request was cut short.", "Send it again.")
        chunks.append(message["body"])
        size += len(message["body"])
        if not message["more_body"] and size <= limit:
            return b"".join(chunks)
    shown = f"{limit // 2**20} MiB" if limit >= 2**20 else f"{limit // 1024} KiB"
    raise invalid("TOO_LARGE", f"This request's body can be at most {shown}.", "A file can be at most 32 MiB.")
