"""The web client's files. They hold nothing of any canvas, so they need no token."""

import asyncio
from pathlib import Path

from litestar import Response, get
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router

STATIC = Path(__file__).parent.parent / "static"

_PAGE_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


@get(["/", "/agents", "/audit", "/c/{canvas:str}"], include_in_schema=False)
async def page() -> Response[bytes]:
    html = await asyncio.to_thread((STATIC / "app" / "index.html").read_bytes)
    return Response(html, media_type="text/html", headers=_PAGE_HEADERS)


@get("/sw.js", include_in_schema=False)
async def service_worker() -> Response[bytes]:
    script = await asyncio.to_thread((STATIC / "app" / "sw.js").read_bytes)
    return Response(script, media_type="text/javascript", headers=_PAGE_HEADERS)


ROUTES = [
    page,
    service_worker,
    create_static_files_router(
        "/assets",
        [STATIC / "app" / "assets"],
        name="assets",
        cache_control=CacheControlHeader(max_age=31536000, immutable=True),
    ),
    create_static_files_router(
        "/fonts", [STATIC / "fonts"], name="fonts", cache_control=CacheControlHeader(max_age=86400)
    ),
]
