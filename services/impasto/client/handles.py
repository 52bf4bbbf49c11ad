"""What the blocking and the asynchronous clients share. `R` is an answer, or a coroutine that gives one."""

import secrets
import time
from abc import abstractmethod
from collections.abc import AsyncGenerator, Coroutine, Sequence
from datetime import datetime
from typing import Any, Literal
from urllib.parse import quote

from impasto.client.answers import OMITTED, Answer, Refused, failure
from impasto.client.tools import EFFECTS, R, Tools
from impasto.client.turns import Turn
from impasto.client.wires import Wire, encode

Maturity = Literal["STUDENT", "INTERN", "SUPERVISED", "AUTONOMOUS"]
_POLL_SECONDS = 50


class Handle(Tools[R]):
    def __init__(self, wire: Wire, agent_id: str | None, canvas: str | None) -> None:
        self._wire, self._agent_id, self._canvas = wire, agent_id, canvas

    @abstractmethod
    def _finish(self, work: Coroutine[Any, Any, Answer]) -> R: ...

    def call(self, tool: str, /, **arguments: Any) -> R:
        """Run any tool, with its arguments named as in its JSON Schema."""
        return self._run(tool, arguments)

    def turn(self, label: str | None = None) -> Turn:
        """`with canvas.turn("Add a cache"):` makes the writes inside it one turn."""
        return Turn(self._wire, self._canvas, label, self._wire.new_lock())

    def _run(self, tool: str, arguments: dict[str, Any]) -> R:
        return self._finish(
            self._call(tool, {name: value for name, value in arguments.items() if value is not OMITTED})
        )

    def _get(self, path: str, **query: Any) -> R:
        return self._finish(self._wire.request("GET", path, query))

    async def _call(self, tool: str, arguments: dict[str, Any]) -> Answer:
        effect = EFFECTS.get(tool, "other")
        canvas = arguments.get("canvasId") or self._canvas
        path, query = f"/api/tools/{quote(tool, safe='')}", {"canvas": canvas, "instance": self._agent_id}

        async def send(sent: dict[str, Any]) -> Answer:
            if effect == "write" and not sent.get("requestId"):
                sent = sent | {"requestId": secrets.token_hex(12)}
            repeatable = effect == "read" or bool(sent.get("requestId"))
            try:
                return await self._wire.request("POST", path, query, encode(sent), repeatable=repeatable)
            except Refused as refusal:
                if refusal.answer.pop("mayHaveLanded", False) and effect != "read":
                    raise _outcome_unknown(refusal, sent.get("requestId")) from None
                if tool == "update_canvas" and refusal.code == "NOTHING_CHANGED":
                    return refusal.answer  # A dashboard's loop must outlive figures that stand still.
                raise

        turn = Turn.around(self._wire, canvas) if effect == "write" and not arguments.get("turnId") else None
        return await (turn.write(canvas, arguments, send) if turn else send(arguments))


def _outcome_unknown(last: Refused, request_id: str | None) -> Refused:
    hint = f"Repeat it with request_id={request_id!r}, which is safe." if request_id else "Look before you repeat it."
    return failure("OUTCOME_UNKNOWN", f"{last.reason} The call may have taken effect.", hint, requestId=request_id)


class ServerHandle(Handle[R]):
    @property
    def url(self) -> str:
        return self._wire.url

    def session(self) -> R:
        """Whose token this is: its `user`, `name`, `role` and `maturity`."""
        return self._get("/api/session")

    def tools(self, *, category: str | None = None, maturity: Maturity | None = None) -> R:
        """The registry's entries, under `tools`. `maturity` keeps those that an agent of that level may call."""
        return self._get("/api/tools", category=category, maturity=maturity)

    def tool(self, name: str) -> R:
        """One entry, under `tool`."""
        return self._get(f"/api/tools/{quote(name, safe='')}")

    def search_tools(self, query: str) -> R:
        """The entries with these words in their name, description or tags, under `tools`."""
        return self._get("/api/tools/search", query=query)

    def tool_stats(self) -> R:
        """How many tools there are of each category, complexity and maturity, under `stats`."""
        return self._get("/api/tools/stats")

    def tool_categories(self) -> R:
        """Each category with its number of tools, under `categories`."""
        return self._get("/api/tools/categories")

    def audit(
        self,
        *,
        user: str | None = None,
        agent: str | None = None,
        session_id: str | None = None,
        canvas: str | None = None,
        tool: str | None = None,
        outcome: Literal["ok", "refused"] | None = None,
        since: datetime | float | str | None = None,
        until: datetime | float | str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> R:
        """Calls, newest first, under `calls`. `nextCursor` leads to older ones."""
        since, until = (time.timestamp() if isinstance(time, datetime) else time for time in (since, until))
        filters = {"user": user, "agent": agent, "session_id": session_id, "canvasId": canvas, "tool": tool}
        return self._get("/api/audit", **filters, outcome=outcome, since=since, until=until, limit=limit, cursor=cursor)

    def make_token(
        self,
        name: str,
        *,
        kind: Literal["human", "agent"] = "agent",
        role: Literal["viewer", "editor", "owner"] = "editor",
        maturity: Maturity | None = None,
        confidence: float | None = None,
        canvas_id: str | None = None,
        presents_to: Sequence[str] = (),
    ) -> R:
        """For an owner. The secret is under `token`, and its id under `id`."""
        grant = {"name": name, "kind": kind, "role": role, "canvasId": canvas_id, "presentsTo": presents_to}
        body = encode(grant | {"maturity": maturity, "confidence": confidence})
        return self._finish(self._wire.request("POST", "/api/tokens", {}, body, repeatable=False))

    def set_level(self, token_id: str, *, maturity: Maturity | None = None, confidence: float | None = None) -> R:
        """For an owner: change an agent's level, directly or by a score from 0 to 1."""
        body = encode({"maturity": maturity, "confidence": confidence})
        return self._finish(self._wire.request("PATCH", f"/api/tokens/{quote(token_id, safe='')}", {}, body))

    def revoke_token(self, token_id: str) -> R:
        """End a token, and those that it made."""
        path = f"/api/tokens/{quote(token_id, safe='')}"
        return self._finish(self._wire.request("DELETE", path, {}, repeatable=False))


class CanvasHandle(Handle[R]):
    def __init__(self, wire: Wire, agent_id: str | None, canvas: str | Answer) -> None:
        self.id: str = canvas if isinstance(canvas, str) else canvas["canvasId"]
        self.url = f"{wire.url}/c/{quote(self.id, safe='')}"
        super().__init__(wire, agent_id, self.id)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.url}>"

    def download(self, extension: str = "png", **options: str | float | bool) -> R:
        """An export, with its bytes under `data`. The options are those of the export route, such as `page`."""
        return self._get(f"/api/canvases/{quote(self.id, safe='')}/export.{quote(extension, safe='')}", **options)

    async def _events(self, since: int | None, quiet_seconds: float | None) -> AsyncGenerator[Answer, None]:
        if since is None:
            since = (await self._call("read_canvas", {"ids": []}))["revision"]
        asked: dict[str, Any] = {"since": since}
        decided: set[str] = set()
        last_news = time.monotonic()
        while True:
            left = _POLL_SECONDS if quiet_seconds is None else last_news + quiet_seconds - time.monotonic()
            page = await self._call("get_changes", asked | {"waitSeconds": max(0, min(_POLL_SECONDS, left))})
            news = [Answer(change, type="change") for change in page["changes"]]
            news += (Answer(p, type="proposal") for p in page.get("proposals", ()) if p["proposalId"] not in decided)
            decided.update(proposal["proposalId"] for proposal in page.get("proposals", ()))
            asked = {"since": page["nextSince"], "cursor": page.get("nextCursor", "0")}
            for event in news:
                yield event
            if news:
                last_news = time.monotonic()
            elif (
                "nextCursor" not in page and quiet_seconds is not None and time.monotonic() >= last_news + quiet_seconds
            ):
                return
