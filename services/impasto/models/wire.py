"""What the server and a model process say to each other. It is the same for every provider."""

import asyncio
from typing import Any

import msgspec
from msgspec import Struct

from impasto.canvas.refusal import Refusal, failed
from impasto.models.presets import ProviderKind

_SHORTEST_REAL_KEY = 16
"""Local servers are often given a plain word as their key."""


def without_key(text: str, key: str | None) -> str:
    return text.replace(key, "[key]") if key and len(key) >= _SHORTEST_REAL_KEY else text


class Endpoint(Struct):
    kind: ProviderKind
    name: str
    base_url: str
    model: str
    key: str | None

    def __repr__(self) -> str:
        return f"Endpoint({self.name!r})"


class ToolSpec(Struct):
    name: str
    description: str
    schema: dict[str, Any]


class ToolCall(Struct):
    id: str
    name: str
    arguments: str
    """As the model wrote them, so perhaps not JSON."""


class Said(Struct, tag=True):
    """The person's message."""

    text: str


class Reply(Struct, tag=True):
    """The model's."""

    text: str
    calls: list[ToolCall] = []
    verbatim: bytes | None = None
    """With its signed reasoning, which providers want back until the model has finished its task."""


class Result(Struct, tag=True):
    call: ToolCall
    text: str
    ok: bool = True
    image: bytes | None = None


Message = Said | Reply | Result


class Ask(Struct, tag=True):
    endpoint: Endpoint
    instructions: str
    messages: list[Message]
    tools: list[ToolSpec] = []


class Browse(Struct, tag=True):
    endpoint: Endpoint


class Cancel(Struct, tag=True):
    pass


class Token(Struct, tag=True):
    text: str


class Doing(Struct, tag=True):
    """The model has begun to write a call of this tool or, with none, to think."""

    tool: str | None


class Listing(Struct, tag=True):
    models: list[str]


class Fault(Struct, tag=True):
    code: str
    reason: str
    hint: str
    wait: float | None = None
    """Seconds after which the same request may work."""

    def refusal(self) -> Refusal:
        return failed(self.code, self.reason, self.hint, **({} if self.wait is None else {"retryAfter": self.wait}))


Question = Ask | Browse | Cancel
Answer = Token | Doing | Reply | Listing | Fault

QUESTIONS = msgspec.msgpack.Decoder(tuple[int, Question])
ANSWERS = msgspec.msgpack.Decoder(tuple[int, Answer])


def frame(job: int, message: Question | Answer) -> bytes:
    body = msgspec.msgpack.encode((job, message))
    return len(body).to_bytes(4) + body


async def read_frame(reader: asyncio.StreamReader) -> bytes | None:
    """None once the other side has gone."""
    try:
        return await reader.readexactly(int.from_bytes(await reader.readexactly(4)))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
