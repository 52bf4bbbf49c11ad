"""One canvas's history, as the server of a data folder gives it."""

import re
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import msgspec

from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record
from impasto.cli import local
from impasto.cli.canvases import canvas_id, path_of
from impasto.client.api import Envelope
from impasto.embedded.folder import DataFolder
from impasto.eventlog.events import Event, decode_event


class Page(msgspec.Struct):
    events: list[msgspec.Raw]
    cursor: str


def revision_among(given: str, list_names: Callable[[], list[Record]]) -> int:
    """From its number or its name."""
    if re.fullmatch(r"-?[0-9]{1,18}", given := given.strip()):
        return int(given)
    names = list_names()
    for named in names:
        if named["name"].casefold() == given.casefold():
            return int(named["revision"])
    known = ", ".join(quoted(named["name"]) for named in names[:10])
    hint = f"Give a number, or one of: {known}." if names else "Give a number. `impasto log` shows them."
    raise invalid("UNKNOWN_REVISION", f"This canvas has no revision named {quoted(given)}.", hint)


class Remote:
    def __init__(self, folder: DataFolder, canvas: str) -> None:
        local.check_has_data(folder)
        self.api = local.owner_api(folder)
        self.canvas = canvas_id(self.api, canvas)

    def get(self, path: str, **query: Any) -> Envelope:
        return msgspec.json.decode(self._content(path, **query), type=Envelope)

    def revision(self, given: str) -> int:
        return revision_among(given, self.names)

    def names(self) -> list[Record]:
        return list(self.get("timeline")["names"])

    def page(self, **query: Any) -> Page:
        return msgspec.json.decode(self._content("log", **query), type=Page)

    def events(self) -> Iterator[Event]:
        return (event for event in self._all() if event.type != "called")

    def calls(self) -> Iterator[Event]:
        """Only the refused ones."""
        return (event for event in self._all(failures=True) if event.type == "called")

    def blob(self, content_hash: str) -> tuple[bytes, str] | None:
        status, body = self._fetch(f"blobs/{quote(content_hash, safe='')}", {})
        if status == HTTPStatus.NOT_FOUND:
            return None
        if status != HTTPStatus.OK:
            local.checked(msgspec.json.decode(body))
        media_type, _, content = body.partition(b"\n")
        return content, media_type.decode()

    def _content(self, path: str, **query: Any) -> bytes:
        status, body = self._fetch(path, query)
        if status != HTTPStatus.OK:
            local.checked(msgspec.json.decode(body))
        return body

    def _all(self, **query: Any) -> Iterator[Event]:
        cursor = None
        while (page := self.page(cursor=cursor, limit=5_000, **query)).events:
            yield from map(decode_event, page.events)
            cursor = page.cursor

    def _fetch(self, path: str, query: dict[str, Any]) -> tuple[int, bytes]:
        given = {name: str(value) for name, value in query.items() if value is not None}
        return self.api.fetch("GET", f"{path_of(self.canvas)}/{path}", None, **given)
