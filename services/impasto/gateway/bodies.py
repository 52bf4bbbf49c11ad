"""Reading a request's body within a limit."""

from litestar.types import Receive, Scope

from impasto.canvas.refusal import invalid


async def receive_body(scope: Scope, receive: Receive, limit: int) -> bytes:
    stated = int(dict(scope["headers"]).get(b"content-length", 0))
    chunks, size = [], 0
    while stated <= limit and size <= limit:
        message = await receive()
        if message["type"] != "http.request":
            raise invalid("INVALID_JSON", "The request was cut short.", "Send it again.")
        chunks.append(message["body"])
        size += len(message["body"])
        if not message["more_body"] and size <= limit:
            return b"".join(chunks)
    shown = f"{limit // 2**20} MiB" if limit >= 2**20 else f"{limit // 1024} KiB"
    raise invalid("TOO_LARGE", f"This request's body can be at most {shown}.", "A file can be at most 32 MiB.")
