"""Looking through a canvas's past."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from impasto.cli.app import DEFAULT_DATA, Data, NamedCanvas, app, print_json
from impasto.embedded.folder import DataFolder


@app.command()
def log(
    canvas: NamedCanvas,
    data: Data = DEFAULT_DATA,
    actor: Annotated[str | None, Option(help="A name, a name#instance or a user's id.")] = None,
    turn: Annotated[str | None, Option(help="A turn's id.")] = None,
    tool: Annotated[str | None, Option(help="A tool's name.")] = None,
    element: Annotated[str | None, Option(help="The id of an element, a page or a board.")] = None,
    failures: Annotated[bool, Option("--failures", help="Only calls that were refused or had to wait.")] = False,
    last: Annotated[int | None, Option("--last", "-n", min=0, help="Only this many, from the end.")] = None,
    follow: Annotated[bool, Option("--follow", "-f", help="Go on printing events as they happen.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print each whole event as a line of JSON.")] = False,
) -> None:
    """Print a canvas's calls and hand edits, the oldest first."""
    from impasto.cli.history.listing import print_log
    from impasto.cli.history.remote import Remote

    remote = Remote(DataFolder(data), canvas)
    wanted = {"actor": actor, "turn": turn, "tool": tool, "element": element, "failures": failures}
    print_log(remote, wanted, last, follow=follow, as_json=as_json)


@app.command()
def diff(
    canvas: NamedCanvas,
    start: Annotated[str, Argument(metavar="FROM", help="A revision's number or name. 0 is an empty canvas.")],
    to: Annotated[str | None, Argument(help="By default the present.")] = None,
    data: Data = DEFAULT_DATA,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with the values whole.")] = False,
) -> None:
    """Print what was added, changed and removed between two revisions."""
    from impasto.cli.history.lines import diff_lines
    from impasto.cli.history.remote import Remote

    remote = Remote(DataFolder(data), canvas)
    found = remote.get("diff", **{"from": remote.revision(start), "to": None if to is None else remote.revision(to)})
    if as_json:
        print_json(found)
    else:
        print("\n".join(diff_lines(found)))


@app.command()
def replay(
    canvas: Annotated[str, Argument(help="The canvas's id, link or name. With --rerun, a bundle's file too.")],
    file: Annotated[
        Path | None, Argument(dir_okay=False, help="Ends as for `impasto export`. By default JSON is printed.")
    ] = None,
    data: Data = DEFAULT_DATA,
    at: Annotated[str | None, Option(help="A revision's number or name. By default the present.")] = None,
    page: Annotated[str | None, Option(help="For a picture, a page's id.")] = None,
    board: Annotated[str | None, Option(help="For a picture, a board's id.")] = None,
    scale: Annotated[float | None, Option(help="Pixels to a canvas unit. By default 1.")] = None,
    rerun: Annotated[
        bool, Option("--rerun", help="Run the recorded calls again, and exit with 1 at the first that differs.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the report of --rerun as JSON.")] = False,
) -> None:
    """Write a canvas's state or picture at any revision, or run its recorded calls against today's code."""
    from impasto.cli.history import replaying
    from impasto.cli.history.remote import Remote

    if rerun and file is not None:
        raise typer.BadParameter("--rerun writes no file.", param_hint="FILE")
    if rerun:
        raise typer.Exit(0 if replaying.rerun_history(DataFolder(data), canvas, at, as_json=as_json) else 1)
    remote = Remote(DataFolder(data), canvas)
    revision = None if at is None else remote.revision(at)
    replaying.write_state(remote, file, {"at": revision, "page": page, "board": board, "scale": scale})
