"""Fetching a family's files through the CSS2 API of Google Fonts, or from a mirror that speaks it."""

import asyncio
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote_plus, urljoin, urlsplit

from impasto.canvas.refusal import Refusal, failed

if TYPE_CHECKING:
    import httpx

URL_VARIABLE = "IMPASTO_FONTS_URL"

_GOOGLE, _GOOGLE_FILES = "https://fonts.googleapis.com", "https://fonts.gstatic.com"
_AGENT = "Mozilla/5.0"
"""The API answers a browser that it does not know with whole TrueType files, and others with WOFF2 subsets."""
_SECONDS, _SILENT_SECONDS = 90, 5
_SHEET_BYTES, _FAMILY_BYTES = 2**20, 160 * 2**20
_AT_ONCE = 6

Style = tuple[int, bool]
"""A weight, and whether it is italic."""


async def fetch_family(name: str, styles: Sequence[Style]) -> dict[Style, bytes]:
    source = os.environ.get(URL_VARIABLE, "").rstrip("/")
    if not source and os.environ.get("IMPASTO_OFFLINE"):
        raise _unavailable("this server runs with IMPASTO_OFFLINE")
    source = source or _GOOGLE
    import httpx

    # The API wants its axes in alphabetical order, and their values sorted.
    values = ";".join(sorted(f"{int(italic)},{weight}" for weight, italic in styles))
    address = f"{source}/css2?family={quote_plus(name)}:ital,wght@{values}"
    client = await asyncio.to_thread(
        httpx.AsyncClient,
        headers={"user-agent": _AGENT},
        timeout=httpx.Timeout(_SILENT_SECONDS, pool=None),
        limits=httpx.Limits(max_connections=_AT_ONCE),
        trust_env=source == _GOOGLE,
    )
    try:
        async with client, asyncio.timeout(_SECONDS):
            sheet = await _get(client, address, [_SHEET_BYTES])
            urls = _files(sheet.decode(errors="replace"), address, _GOOGLE_FILES if source == _GOOGLE else source)
            if not (urls := {style: url for style, url in urls.items() if style in styles}):
                raise _unavailable("the font service named no TrueType file for it")
            room = [_FAMILY_BYTES]
            files = await asyncio.gather(*(_get(client, url, room) for url in urls.values()))
            return dict(zip(urls, files, strict=True))
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise _unavailable(f"the font service did not answer ({type(error).__name__})") from None


def _files(sheet: str, address: str, home: str) -> dict[Style, str]:
    found = {}
    for rule in re.findall(r"@font-face\s*\{([^{}]*)\}", sheet):
        weight = re.search(r"font-weight:\s*(\d{3})\b", rule)
        source = re.search(r"""url\(['"]?([^)'"]+)['"]?\)\s*format\(['"](?:truetype|opentype)""", rule)
        if weight and source:
            url = urljoin(address, source[1])
            if urlsplit(url)[:2] != urlsplit(home)[:2]:
                raise _unavailable("the font service named a file on another host")
            found[int(weight[1]), bool(re.search(r"font-style:\s*italic", rule))] = url
    return found


async def _get(client: "httpx.AsyncClient", url: str, room: list[int]) -> bytes:
    """`room` holds the bytes that may still come, for all the downloads that share it."""
    async with client.stream("GET", url) as response:
        if response.status_code != 200:
            raise _unavailable(f"the font service answered {response.status_code}")
        parts = []
        async for part in response.aiter_bytes():
            parts.append(part)
            room[0] -= len(part)
            if room[0] < 0:
                raise _unavailable("the font service sent too much")
        return b"".join(parts)


def _unavailable(cause: str) -> Refusal:
    return failed("FONT_UNAVAILABLE", cause, "Choose a bundled family, or try again later.")
