"""Searching for images, and showing the results to the people on the canvas."""

from typing import Annotated

from cachetools import LRUCache
from msgspec import Meta

from impasto.canvas.values import Record
from impasto.outside.openverse import Found, search
from impasto.tools.call import Call
from impasto.tools.core.arguments import UNTRUSTED
from impasto.tools.editor.arguments import Read, bad_input
from impasto.tools.registry import tool

_TOLD, _REMEMBERED = 3, 256

latest: LRUCache[str, tuple[str, list[Found]]] = LRUCache(_REMEMBERED)
"""Each canvas's last query and its results, for the editor's panel. They are not worth storing."""


class SearchInternetImages(Read, kw_only=True):
    query: Annotated[str, Meta(min_length=1, max_length=200)]


@tool("editor", complexity=3)
async def search_internet_images(call: Call, arguments: SearchInternetImages) -> Record:
    """Search openly licensed images. People see all the results in the editor, and you get three.

    Pass a url to add_element as src, and show its credit with it.
    """
    query = " ".join(arguments.query.split())
    if not query:
        raise bad_input("The query is blank.", "Say what the image should show.")
    if call.named_canvas is not None:
        await call.engine.writer(call.canvas, call.caller)
    results = await search(query)
    if call.named_canvas is not None:
        latest[call.canvas] = query, results
        for peer in room.peers if (room := call.engine.audience(call.canvas)) else ():
            if peer.can_write:
                peer.notify("images", by=call.caller.actor(call.instance), query=query)
    images = [described(found) for found in results[:_TOLD]]
    return {"query": query, "resultCount": len(results), "images": images, "untrusted": UNTRUSTED}


def described(found: Found) -> Record:
    title, creator = _line(found.title, 80) or "Untitled", _line(found.creator, 60) or "Unknown"
    source = found.foreign_landing_url or ""
    return {
        "id": found.id[:64],
        "url": (found.url or "")[:2048],
        "alt": title,
        "photographer": creator,
        "credit": f"“{title}” by {creator}, {_line(found.licence, 40)}",
        "source": source[:2048] if source.startswith(("https://", "http://")) else "",
    }


def _line(text: str | None, length: int) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in (text or "")[: 2 * length]).split())[:length]
