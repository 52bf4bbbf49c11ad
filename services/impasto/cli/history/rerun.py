"""`impasto replay --rerun`: the recorded calls, run by today's code."""

import re
import traceback
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Protocol, cast

import msgspec

from impasto.canvas.commands import Command
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Record
from impasto.cli.history.scratch import Blob, DecidedError, Scratch, Unrecorded
from impasto.engine import tape
from impasto.engine.request import Request
from impasto.engine.rights import Caller
from impasto.eventlog.events import Event, encode
from impasto.tools.call import Call, Connection, Services
from impasto.tools.registry import TOOLS, tool_named
from impasto.tools.toolbox import decode_json
from impasto.workers import Workers

_BLOB = re.compile(r"blob:([0-9a-f]{64})")
_LEFT_OUT = re.compile(rb'"sha256:[0-9a-f]{64}"|\[token\]')
_UNCOMPARED = ("time", "milliseconds", "arguments", "outside", "requestId", "digest", "owner")
_WORDING = ("reason", "hint")
_NOT_ABOUT_THE_CANVAS = ("REQUEST_ID_REUSED", "NO_CANVAS")
_CLOCK_SECONDS = 0.002
_LISTED = 12
ABSENT = "(absent)"


class History(Protocol):
    @property
    def canvas(self) -> str: ...
    def events(self) -> Iterable[Event]: ...
    def calls(self) -> Iterable[Event]: ...
    def blob(self, content_hash: str) -> Blob | None: ...


class Mismatch(NamedTuple):
    place: str
    recorded: Any
    now: Any


@dataclass
class Report:
    revision: int = 0
    """The last that was reached."""
    calls: int = 0
    refusals: int = 0
    hand_edits: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """By tool and cause, the calls that were taken as recorded."""
    differing: Event | None = None
    mismatches: list[Mismatch] = field(default_factory=list)


async def rerun(history: History, until: int | None, reached: Callable[[int], None]) -> Report:
    workers = Workers()
    try:
        with closing(Scratch(history.blob)) as scratch:
            return await _Rerun(history, scratch, workers).run(until, reached)
    finally:
        await workers.close()


class _Toolbox(Unrecorded):
    def __init__(self, services: Services) -> None:
        super().__init__("another tool")
        self.services = services


class _Rerun:
    def __init__(self, history: History, scratch: Scratch, workers: Workers) -> None:
        self._history, self._scratch, self._report = history, scratch, Report()
        parts: dict[str, Any] = {part.name: Unrecorded(f"the server's {part.name}") for part in fields(Services)}
        parts |= {"engine": self._scratch, "workers": workers, "url": "", "check_token": lambda _: None}
        self._toolbox = _Toolbox(Services(**parts))
        self._refusals = deque(sorted(filter(_is_repeatable_refusal, history.calls()), key=_start_of))

    async def run(self, until: int | None, reached: Callable[[int], None]) -> Report:
        report = self._report
        for event in self._history.events():
            if until is not None and (event.revision or 0) > until:
                return report
            await self._refusals_before(event.time)
            if event.tool is not None and report.differing is None:
                await self._call(event)
            if report.differing is not None:
                return report
            report.hand_edits += event.tool is None and event.revision is not None
            self._scratch.take(event)
            report.revision = self._scratch.state.canvas.revision
            reached(report.revision)
        await self._refusals_before(float("inf"))
        return report

    async def _call(self, event: Event) -> None:
        try:
            now = await self._run(event)
        except tape.UnrepeatableError as error:
            self._report.skipped[f"{event.tool}: {error}"] += 1
            return
        recorded = _comparable(event)
        if isinstance(now, Event):
            self._judge(event, list(_mismatches("", recorded, _comparable(now))))
        else:
            self._judge(event, [Mismatch("outcome", recorded["outcome"], now)])
        self._report.calls += 1

    async def _refusals_before(self, time: float) -> None:
        """A refusal has no place among the events, only a span of time. It must recur at some moment of that span."""
        later = []
        while self._refusals and _start_of(self._refusals[0]) <= time and self._report.differing is None:
            refusal = self._refusals.popleft()
            try:
                now = await self._run(refusal)
            except tape.UnrepeatableError:
                continue
            outcome, recorded = (now.outcome or {}) if isinstance(now, Event) else now, refusal.outcome or {}
            if outcome.get("code") == recorded.get("code"):
                self._report.refusals += 1
            elif refusal.time + _CLOCK_SECONDS >= time:
                later.append(refusal)
            else:
                self._judge(refusal, [Mismatch("outcome", recorded, outcome)])
        self._refusals.extendleft(reversed(later))

    def _judge(self, event: Event, mismatches: list[Mismatch]) -> None:
        if mismatches:
            self._report.differing, self._report.mismatches = event, mismatches[:_LISTED]

    async def _run(self, event: Event) -> Event | Record:
        """The event that the call causes today or, if none, its answer."""
        try:
            with tape.running(tape.Tape((event.outside or {}).get(tape.KEY, {}))):
                return {"ok": True, **await self._start(event)}
        except DecidedError as decided:
            return decided.event
        except Refusal as refusal:
            return refusal.envelope()
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            return {"ok": False, "code": "INTERNAL", "reason": f"{error!r} at {where.filename}:{where.lineno}"}

    async def _start(self, event: Event) -> Record:
        assert event.tool is not None
        actor = event.decision.by if event.decision else event.actor
        maturity: Any = None if actor.kind == "human" else "SUPERVISED" if event.proposal else "AUTONOMOUS"
        owner = event.owner or self._scratch.state.owner or actor.user
        caller = Caller("", actor.user, actor.name, actor.kind, "editor", maturity, None, (owner,))
        given = msgspec.json.decode(event.arguments)
        canvas = given.get("canvasId") or self._history.canvas
        self._scratch.expect(event, canvas)
        if event.tool not in TOOLS and (command := _command_in(given)):  # No tool made it, so it is logged as it was.
            request = Request(
                command=command,
                actor=actor,
                needs_approval=False,
                tool=event.tool,
                arguments=event.arguments,
                started=event.time,
                label=event.label,
            )
            return await self._scratch.submit(canvas, caller, request)
        tool = tool_named(event.tool)
        body = encode({name: self._in_full(value) for name, value in given.items()})
        arguments, connection = decode_json(body, tool.decoder, tool.usage), Connection(caller, canvas, actor.instance)
        call = Call(cast(Any, self._toolbox), connection, tool.name, arguments, None, event.time)
        return await tool.run(call, arguments)

    def _in_full(self, argument: Any) -> Any:
        """A long text is logged as the hash of a blob."""
        named = _BLOB.fullmatch(argument) if isinstance(argument, str) else None
        return blob[0].decode() if named and (blob := self._history.blob(named[1])) else argument


def _command_in(arguments: Record) -> Command | None:
    try:
        command: Command = msgspec.convert(arguments, cast(Any, Command))
    except msgspec.ValidationError:
        return None
    return command


def _is_repeatable_refusal(event: Event) -> bool:
    """Of a write, with its arguments whole, and for a cause that lies in them or in the canvas."""
    outcome, tool = event.outcome or {}, TOOLS.get(event.tool or "")
    is_about_it = outcome.get("kind") == "invalid" or outcome.get("code") == "CONFLICT"
    is_write = tool is not None and tool.writes and not tool.delegates
    is_whole = (arguments := bytes(event.arguments)).startswith(b"{") and not _LEFT_OUT.search(arguments)
    return is_write and is_whole and is_about_it and outcome["code"] not in _NOT_ABOUT_THE_CANVAS


def _start_of(call: Event) -> float:
    return call.time - (call.milliseconds or 0) / 1000 - _CLOCK_SECONDS


def _comparable(event: Event) -> Record:
    """Through JSON, as the recorded one has been. Changes go by id, so that a mismatch names its element."""
    plain: Record = msgspec.json.decode(encode(event))
    plain["changes"] = {
        f"{change['root']}/{change['id']}" if "root" in change else change["id"]: change
        for change in plain.get("changes", ())
    }
    plain["outcome"] = {name: value for name, value in plain.get("outcome", {}).items() if name not in _WORDING}
    return {name: value for name, value in plain.items() if name not in _UNCOMPARED}


def _mismatches(place: str, recorded: Any, now: Any) -> Iterator[Mismatch]:
    if recorded == now:
        return
    if isinstance(recorded, dict) and isinstance(now, dict):
        for name in {**recorded, **now}:
            yield from _mismatches(f"{place}.{name}".lstrip("."), recorded.get(name, ABSENT), now.get(name, ABSENT))
    else:
        yield Mismatch(place, recorded, now)
