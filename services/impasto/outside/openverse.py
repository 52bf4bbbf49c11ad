"""Searching Openverse for openly licensed images. It needs no key."""

import os
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from impasto.canvas.refusal import Refusal, failed

_PAGE_SIZE = 20
"""The most that it gives a caller without a key."""
_ANSWER_BYTES = 2 * 2**20
_SECONDS = 10


class Found(Struct):
    id: str
    url: str | None = None
    thumbnail: str | None = None
    title: str | None = None
    creator: str | None = None
    license: str = ""
    license_version: str | None = None
    foreign_landing_url: str | None = None

    @property
    def licence(self) -> str:
        name = {"cc0": "CC0", "pdm": "Public Domain Mark"}.get(self.license, f"CC {self.license.upper()}")
        return f"{name} {self.license_version or ''}".strip()


class _Answer(Struct):
    results: list[Found]


async def search(query: str) -> list[Found]:
    """Only those that may be changed and used commercially, and that can be fetched over HTTPS."""
    from impasto.outside.fetch import fetch_public

    base = os.environ.get("IMPASTO_OPENVERSE_URL", "https://api.openverse.org").rstrip("/")
    parameters = urlencode({"q": query, "page_size": _PAGE_SIZE, "license_type": "commercial,modification"})
    try:
        fetched = await fetch_public(f"{base}/v1/images/?{parameters}", _ANSWER_BYTES, _SECONDS)
        results = msgspec.json.decode(fetched.content, type=_Answer).results
    except (msgspec.DecodeError, RecursionError) as error:
        raise failed("FETCH_FAILED", f"Openverse's answer cannot be read: {error}.", "Try again later.") from None
    except Refusal as refusal:
        if refusal.details.get("status") != 429:
            raise
        raise failed("RATE_LIMITED", "Openverse has had too many searches from here.", "Wait a minute.") from None
    return [found for found in results[:_PAGE_SIZE] if (found.url or "").startswith("https://")]
