"""The HTTP status that fits an envelope, and sending one."""

import msgspec
from litestar import Response
from litestar.types import Send

from impasto.canvas.values import Record

_BY_KIND = {"invalid": 400, "blocked": 409, "failed": 503, "internal": 500}
_BY_CODE = {
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "FOREIGN_ORIGIN": 403,
    "FOREIGN_HOST": 403,
    "NOT_FOUND": 404,
    "UNKNOWN_CANVAS": 404,
    "UNKNOWN_PROPOSAL": 404,
    "UNKNOWN_TOKEN": 404,
    "UNKNOWN_TOOL": 404,
    "METHOD_NOT_ALLOWED": 405,
    "TOO_LARGE": 413,
    "RATE_LIMITED": 429,
}


def http_status(envelope: Record) -> int:
    return 200 if envelope["ok"] else _BY_CODE.get(envelope["code"]) or _BY_KIND[envelope["kind"]]


def response(envelope: Record) -> Response[Record]:
    return Response(envelope, status_code=http_status(envelope))


async def send_envelope(send: Send, envelope: Record) -> None:
    body, status = msgspec.json.encode(envelope), http_status(envelope)
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    if status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    elif status != 200 and "retryAfter" in envelope:
        headers.append((b"retry-after", b"%d" % envelope["retryAfter"]))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": False})
