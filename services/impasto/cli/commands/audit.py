"""`impasto audit`."""

import sys
from datetime import datetime
from typing import Annotated, Any

import msgspec
from typer import Option

from impasto.cli import local
from impasto.cli.app import DEFAULT_DATA, Data, app, printable
from impasto.cli.canvases import canvas_id
from impasto.embedded.folder import DataFolder

_PAGE = 1_000


@app.command()
def audit(
    data: Data = DEFAULT_DATA,
    user: Annotated[str | None, Option(help="A token's name or id, or the user_id that calls addressed.")] = None,
    agent: Annotated[str | None, Option(help="An agent token's name or id, or an agentId.")] = None,
    session_id: Annotated[str | None, Option("--session-id", "--session", help="A call's session_id.")] = None,
    canvas: Annotated[str | None, Option(help="A canvas's id, link or name.")] = None,
    tool: Annotated[str | None, Option(help="A tool's name.")] = None,
    refused: Annotated[bool, Option("--refused", help="Only calls that were refused.")] = False,
    since: Annotated[str | None, Option(help="An age such as 2h, or a time such as 2027-01-02T09:30Z.")] = None,
    until: Annotated[str | None, Option(help="Likewise. A time with no zone is in UTC.")] = None,
    limit: Annotated[int, Option(min=0, help="The most calls to list. 0 lists all.")] = 100,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """List calls, refused ones too, newest first."""
    folder = DataFolder(data)
    local.check_has_data(folder)
    api = local.owner_api(folder)
    query = {"user": user, "agent": agent, "session_id": session_id, "tool": tool, "since": since, "until": until}
    query |= {"canvasId": canvas and canvas_id(api, canvas), "outcome": "refused" if refused else None}
    left = limit or sys.maxsize
    while left:
        page = local.checked(api.request("GET", "/api/audit", None, **query, limit=str(min(left, _PAGE))))
        for call in page["calls"]:
            print(msgspec.json.encode(call).decode() if as_json else _line(call))
        if "nextCursor" not in page:
            if not page["calls"] and not as_json:
                print("No call matches.", file=sys.stderr)
            return
        query["cursor"], left = page["nextCursor"], left - len(page["calls"])
    print("There are older ones. Raise --limit to see them.", file=sys.stderr)


def _line(call: dict[str, Any]) -> str:
    actor, time = call["actor"], datetime.fromisoformat(call["time"])
    who = f"{actor['name']}#{actor['instance']}" if actor["instance"] else actor["name"]
    addressed = "".join(f"{key}={call[key]} " for key in ("user_id", "session_id") if call[key])
    outcome = "ok" if call["ok"] else f"{call.get('code', 'refused')}: {call.get('reason', '')}"
    line = (
        f"{time:%Y-%m-%dT%H:%M:%SZ}  {who:<18} {call['tool']:<22} {call['canvasId'] or '-':<18}  {addressed}{outcome}"
    )
    return printable(line)
