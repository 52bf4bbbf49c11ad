"""Running a tool, the same way for every transport (rule A1), and recording the call (rule L2)."""

import json
import re
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

import msgspec
import structlog

from impasto import metrics
from impasto.canvas.refusal import Refusal, internal, invalid
from impasto.canvas.values import Record
from impasto.cluster.cluster import Moved, unconfirmed
from impasto.engine.rights import Caller
from impasto.engine.tape import Tape, running
from impasto.eventlog.calls import CallRecorder
from impasto.eventlog.events import FORMAT_VERSION, Event
from impasto.eventlog.log import CANVAS_ID, NO_CANVAS
from impasto.projections.audit import addressees_in
from impasto.tools.blocks.reminder import with_reminder
from impasto.tools.call import Call, Connection, Services
from impasto.tools.receipts import Receipts
from impasto.tools.registry import TOOLS, Arguments, Tool, tool_named
from impasto.tools.tracing import trace

_RECORDED_BYTES = 2_000
_RECORDED_NESTS = 100
_MAX_NESTS = 1_000_000
_FLUSH = "flush"
_UNDECODED = Arguments()
_encode_strictly = json.JSONEncoder(allow_nan=False, check_circular=False).encode
_TOKEN = re.compile(rb"imp_[A-Za-z0-9_-]{20,}")

_log = structlog.get_logger()


def decode_json(body: bytes, decoder: msgspec.json.Decoder[Any], hint: str, code: str = Arguments.refusal_code) -> Any:
    if len(body) > _MAX_NESTS and body.count(b"[") + body.count(b"{") > _MAX_NESTS:
        reason = f"A call can hold at most {_MAX_NESTS:,} JSON arrays and objects."
        raise invalid("TOO_LARGE", reason, "Split it, or POST a large file to /api/import.")
    try:
        return decoder.decode(body)
    except msgspec.ValidationError as error:
        raise invalid(code, f"{str(error)[:300]}.", hint) from None
    except RecursionError:
        raise invalid("INVALID_JSON", "The JSON is nested too deeply.", hint) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        # msgspec reports a lone high surrogate as a text that ends too soon.
        also = ", or has a lone surrogate" if "truncated" in str(error) else ""
        raise invalid("INVALID_JSON", f"The JSON is broken{also}: {error}.", "Send one JSON object in UTF-8.") from None


def encode_arguments(arguments: Record) -> bytes:
    """For transports that have decoded the arguments themselves, and more leniently than JSON allows."""
    try:
        return _encode_strictly(arguments).encode()
    except (ValueError, RecursionError):
        raise invalid(
            "INVALID_JSON", "The arguments hold NaN or infinity, or are nested too deeply.", "Use finite numbers."
        ) from None


class Toolbox:
    def __init__(self, services: Services, recorder: CallRecorder) -> None:
        self.services = services
        self._recorder = recorder
        self._receipts = Receipts(services.engine.log, is_shared=services.engine.cluster.is_shared)
        services.engine.cluster.offer(_FLUSH, self._flush_here)

    async def call(self, name: str, arguments: bytes | Record | Arguments, connection: Connection) -> Record:
        """Always gives an envelope."""
        call = Call(self, connection, name, _UNDECODED, None, self.services.engine.world.now())
        try:
            tool = tool_named(name)
            try:
                self._take_arguments(call, tool, arguments)
            finally:  # No change of arguments would cure this refusal, so it wins. Its record still names the canvas.
                tool.check_allows(connection.caller)
            with running(Tape()):
                answer = with_reminder(call, tool, {"ok": True, **await self._run(tool, call)})
            if not call.recorded:
                self.services.check_token(connection.caller)  # A read may have waited a long time.
        except Moved:
            if not call.recorded:
                raise  # For the node that has the canvas to run.
            answer = unconfirmed().envelope()
        except Refusal as refusal:
            answer = refusal.envelope()
            # Its frames hold the future that holds it, and so would keep the call's body until the collector runs.
            refusal.__traceback__ = refusal.__context__ = None
        except Exception:
            _log.exception("tool_crashed", tool=name[:64], canvas=call.named_canvas)
            answer = internal().envelope()
        if not call.recorded:
            meant_for = await trace(call) if answer.get("kind") in ("invalid", "blocked") else {}
            self._record(call, answer, name if name in TOOLS else "unknown", meant_for)
        metrics.CALLS.add(name if name in TOOLS else "unknown")
        if not answer["ok"]:
            metrics.REFUSALS.add(answer["code"])
        _log.info(
            "call",
            tool=name[:64],
            user=connection.caller.user,
            canvas=call.named_canvas,
            turn=answer.get("turnId"),
            outcome=answer.get("code", "ok"),
        )
        return answer

    def _run(self, tool: Tool, call: Call) -> Awaitable[Record]:
        request_id = getattr(call.arguments, "request_id", None)
        return tool.run(call, call.arguments) if request_id is None else self._run_once(tool, call, request_id)

    async def _run_once(self, tool: Tool, call: Call, request_id: str) -> Record:
        try:
            return await self._receipts.run(tool, call, request_id)
        except Refusal as refusal:
            # A retry may find the canvas changed by its first attempt, and be refused before the writer sees it (A4).
            if refusal.kind == "failed" or (first := await call.first_answer()) is None:
                raise
            return first

    def _take_arguments(self, call: Call, tool: Tool, arguments: bytes | Record | Arguments) -> None:
        if isinstance(arguments, Arguments):
            call.arguments = arguments
            return
        body = arguments if isinstance(arguments, bytes) else encode_arguments(arguments)
        call.body = body.removeprefix(b"\xef\xbb\xbf").strip() or b"{}"
        call.arguments = decode_json(call.body, tool.decoder, tool.usage, tool.arguments.refusal_code)

    def record_action(self, name: str, arguments: Record, caller: Caller, answer: Record, started: float) -> None:
        """Put in the audit what a route did, such as changing an agent's level."""
        encoded = msgspec.json.encode(arguments)
        call = Call(self, Connection(replace(caller, canvas=None)), name, Arguments(), encoded, started)
        self._record(call, answer, name, {})

    async def flush(self) -> None:
        """Store now the records that no caller waits for, on every node."""
        await self.services.engine.cluster.ask_all(_FLUSH)

    async def _flush_here(self, _: bytes) -> bytes:
        await self._recorder.flush()
        return b""

    def _record(self, call: Call, answer: Record, tool: str, meant_for: Record) -> None:
        is_decoded = call.arguments is not _UNDECODED
        encoded = (call.encoded or msgspec.json.encode(call.arguments)) if is_decoded else call.body
        shown = _TOKEN.sub(b"[token]", encoded[:_RECORDED_BYTES])
        # Deep nesting is kept as a string too, so that reading the log can never fail on it.
        if len(encoded) > _RECORDED_BYTES or not is_decoded or shown.count(b"[") + shown.count(b"{") > _RECORDED_NESTS:
            shown = msgspec.json.encode(shown.decode(errors="replace"))
        outcome: Record = {key: answer[key] for key in ("ok", "kind", "code", "revision") if key in answer}
        if "reason" in answer:
            outcome["reason"] = _TOKEN.sub(b"[token]", answer["reason"].encode()[:_RECORDED_BYTES]).decode(
                errors="ignore"
            )
        if shown.startswith(b'"'):  # The audit finds a call by these, and cannot look for them in a string.
            meant_for = addressees_in(encoded) | meant_for
        outcome |= {key: name for key, name in meant_for.items() if not _TOKEN.search(name.encode())}
        now, canvas = self.services.engine.world.now(), call.named_canvas or NO_CANVAS
        event = Event(
            FORMAT_VERSION,
            "called",
            round(now, 3),
            call.caller.actor(call.instance),
            tool=tool,
            arguments=msgspec.Raw(shown),
            outcome=outcome,
            milliseconds=round((now - call.started) * 1000, 2),
        )
        is_canvas = CANVAS_ID.fullmatch(canvas) and answer.get("code") != "UNKNOWN_CANVAS"
        self._recorder.record(canvas if is_canvas else NO_CANVAS, event)
