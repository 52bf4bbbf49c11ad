"""`impasto log`."""

import sys
import time
from typing import Any

import msgspec

from impasto.cli.history.lines import event_line
from impasto.cli.history.remote import Remote
from impasto.eventlog.events import decode_event

_POLL_SECONDS = 0.25
_PAGE = 2_000


def print_log(remote: Remote, wanted: dict[str, Any], last: int | None, *, follow: bool, as_json: bool) -> None:
    cursor = None if last is None else _before_the_last(remote, wanted, last)
    while True:
        try:
            page = remote.page(cursor=cursor, limit=_PAGE, **wanted)
        except ConnectionError:
            if not follow:
                raise
            time.sleep(4 * _POLL_SECONDS)  # The server may be restarting.
            continue
        cursor = page.cursor
        for event in page.events:
            line = msgspec.json.format(event, indent=-1) if as_json else event_line(decode_event(event)).encode()
            sys.stdout.buffer.write(bytes(line) + b"\n")
        sys.stdout.buffer.flush()
        if not page.events:
            if not follow:
                return
            time.sleep(_POLL_SECONDS)


def _before_the_last(remote: Remote, wanted: dict[str, Any], count: int) -> str | None:
    """The place of the event before them, if there is one."""
    cursor, left = None, count + 1
    while left:
        page = remote.page(cursor=cursor, backward=True, limit=min(left, _PAGE), **wanted)
        if not page.events:
            return None
        cursor, left = page.cursor, left - len(page.events)
    return cursor
