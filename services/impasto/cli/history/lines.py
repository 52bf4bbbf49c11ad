"""Events and differences as lines for a terminal."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from impasto.canvas.changes import Change
from impasto.canvas.values import Record
from impasto.cli.app import printable
from impasto.eventlog.events import Event

_LISTED, _VALUE = 4, 100
_SIGNS = {"added": "+", "changed": "~", "removed": "-"}


def brief(value: Any, length: int = _VALUE) -> str:
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= length else f"{text[:length]}…"


def event_line(event: Event) -> str:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(event.time))
    label = f" [{event.label}]" if event.label else ""
    head = f"{event.revision or '-':>6}  {when}  {event.actor.label:<18} {event.turn or '-':<10}"
    return printable(f"{head}  {event.tool or 'by hand':<16} {_result(event)}{label}")


def _result(event: Event) -> str:
    outcome = event.outcome or {}
    if outcome.get("ok") is False:
        return f"{outcome.get('code')}: {outcome.get('reason', '')[:200]}"
    if event.named:
        return f"revision {event.named.revision} is {event.named.name!r}" if event.named.name else "took a name away"
    notes = []
    if event.toggle:
        notes.append(f"{'undid' if event.toggle.undone else 'redid'} {event.toggle.turn}:")
    if event.decision:
        notes.append(f"{event.decision.outcome} by {event.decision.by.label}")
    authored = [change for change in event.changes if change.authored()]
    notes += map(_change, authored[:_LISTED])
    if len(authored) > _LISTED:
        notes.append(f"and {len(authored) - _LISTED} more")
    if event.superseded:
        notes.append(f"lost a merge on {', '.join(lost.id for lost in event.superseded[:_LISTED])}")
    return " ".join(notes) or "ok"


def _change(change: Change) -> str:
    if change.before is None or change.after.get("removed") is False:
        return f"+{change.id}"
    return f"-{change.id}" if change.after.get("removed") else f"~{change.id}({','.join(change.authored()[:6])})"


def diff_lines(diff: Record) -> Iterator[str]:
    for row in diff["differences"]:
        noun = row.get("kind") or row["root"].removesuffix("s")
        yield printable(
            f"{_SIGNS[row['change']]} {row['id']}  {noun}{' ' + brief(row['title']) if row['title'] else ''}"
        )
        for name, value in row["after"].items() if row["change"] == "changed" else ():
            yield printable(f"    {name}: {brief(row['before'][name])} → {brief(value)}")
    counts = ", ".join(f"{diff[change]} {change}" for change in _SIGNS)
    yield f"From revision {diff['from']} to {diff['to']}: {counts}."
