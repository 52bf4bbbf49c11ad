"""What routes need: the parts of the server, and the checks that most of them start with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import msgspec
from litestar import Request
from litestar.types import Scope

from impasto.archive.progress import Work
from impasto.assistant.service import Assistant
from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import invalid
from impasto.engine.engine import Engine
from impasto.eventlog.epochs import Epochs
from impasto.gateway.bodies import receive_body
from impasto.gateway.guard import connection_of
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
    return await receive_body(request.scope, request.receive, limit)


async def reached(request: AnyRequest, canvas: str) -> Gateway:
    """Refuses unless the caller reaches the canvas."""
    gateway = gateway_of(request.scope)
    await gateway.engine.writer(canvas, connection_of(request.scope).caller)
    return gateway


def converted(given: object, shape: Any, hint: str, *, strict: bool = True) -> Any:
    try:
        return msgspec.convert(given, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise invalid("INVALID_ARGUMENTS", f"{error!s:.300}.", hint) from None
