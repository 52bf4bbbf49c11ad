"""Deciding agents' proposals with no browser."""

from typing import Annotated
from urllib.parse import quote

import typer
from typer import Argument, Option

from impasto.canvas.refusal import invalid, quoted
from impasto.cli import local
from impasto.cli.app import DEFAULT_DATA, Data, app, print_json, printable
from impasto.cli.canvases import canvas_id
from impasto.client.api import Envelope
from impasto.embedded.folder import DataFolder

_VERDICTS = ("accept", "reject")


@app.command()
def proposals(
    action: Annotated[str, Argument(help="list, accept or reject.")] = "list",
    proposal: Annotated[str | None, Argument(help="The id of the proposal to accept or reject.")] = None,
    data: Data = DEFAULT_DATA,
    canvas: Annotated[str | None, Option(help="Only this canvas: its id, link or name.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the agents' calls that wait for approval, or decide one as the owner."""
    if action not in ("list", *_VERDICTS) or (proposal is None) != (action == "list"):
        raise typer.BadParameter("Use `proposals`, `proposals accept ID` or `proposals reject ID`.")
    api = local.owner_api(DataFolder(data))
    only = canvas and canvas_id(api, canvas)
    waiting = [
        p for p in local.checked(api.request("GET", "/api/proposals"))["proposals"] if only in (None, p["canvasId"])
    ]
    if proposal is None:
        if as_json:
            print_json(waiting)
        else:
            print("\n".join(map(_line, waiting)) or "No proposals are waiting.")
        return
    if (found := next((each for each in waiting if each["id"] == proposal), None)) is None:
        raise invalid(
            "UNKNOWN_PROPOSAL", f"No proposal {quoted(proposal)} is waiting.", "`impasto proposals` lists them."
        )
    path = f"/api/canvases/{found['canvasId']}/proposals/{quote(proposal, safe='')}"
    body = b'{"accept":true}' if action == "accept" else b'{"accept":false}'
    answer = local.checked(api.request("POST", path, body, instance="cli"))
    if as_json:
        print_json(answer)
    else:
        print(f"{answer['outcome'].capitalize()}: {_line(found)}")


def _line(proposal: Envelope) -> str:
    reason = f" Its reason: {proposal['reason']}" if proposal["reason"] else ""
    where = f"on {proposal['canvasName']} ({proposal['canvasId']})"
    return printable(f"{proposal['id']}  {proposal['actor']['name']} asks to {proposal['summary']}, {where}.{reason}")
