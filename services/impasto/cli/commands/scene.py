"""Scoped edits of .excalidraw files, with receipts."""

import sys
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from impasto.cli.app import DEFAULT_DATA, Data, Token, app, print_json

if TYPE_CHECKING:
    from impasto.cli.scenes import Scenes

scene = typer.Typer(help="Edit an .excalidraw file of a project, and keep a receipt.", no_args_is_help=True)
app.add_typer(scene, name="scene")

Root = Annotated[Path, Option(exists=True, file_okay=False, help="The project's folder. Paths are taken from it.")]
Receipt = Annotated[str, Argument(metavar="REQUEST_ID", help="The edit's requestId, or the path of its receipt.")]


@scene.command()
def inspect(
    file: Annotated[str, Argument(help="An .excalidraw file.")], project: Root = Path(), data: Data = DEFAULT_DATA
) -> None:
    """Print a file's elements, and the baseHash that an edit needs. This needs no server."""
    from impasto.formats.scoped.reading import inspect

    _run(project, data, None, lambda scenes: {"inputPath": file, **inspect(scenes.text_of(file))})


@scene.command()
def edit(
    file: Annotated[str, Argument(help="An .excalidraw file. It is never changed.")],
    request: Annotated[
        typer.FileBinaryRead,
        Option(help="A JSON file with requestId, baseHash and operations, or - for standard input."),
    ] = "-",  # type: ignore[assignment]
    project: Root = Path(),
    data: Data = DEFAULT_DATA,
    token: Token = None,
) -> None:
    """Apply a request to a copy of a file, and print the receipt."""
    import msgspec

    from impasto.formats.scoped.request import bad_request

    def work(scenes: "Scenes") -> dict[str, Any]:
        try:
            asked = msgspec.json.decode(request.read().decode("utf-8-sig"), type=dict[str, Any])
        except (ValueError, RecursionError) as error:
            raise bad_request(f"The request is not a JSON object: {error}.", "Save it as UTF-8.") from None
        if asked.setdefault("inputPath", file) != file:
            raise bad_request("The request's inputPath names another file.", "Leave it out, or make the two agree.")
        receipt = scenes.edited(asked).receipt
        return {"canvasId": receipt["canvasId"], "receipt": receipt}

    _run(project, data, token, work)


@scene.command()
def verify(receipt: Receipt, project: Root = Path(), data: Data = DEFAULT_DATA) -> None:
    """Check a receipt against its files, and print it. This needs no server."""
    _run(project, data, None, lambda scenes: {"receipt": scenes.verified(_request_id(receipt)).receipt})


@scene.command()
def compare(
    receipt: Receipt,
    project: Root = Path(),
    data: Data = DEFAULT_DATA,
    show: Annotated[bool, Option("--open/--no-open", help="Open the page in a browser.")] = True,
) -> None:
    """Verify a receipt, and open its before and after. This needs no server."""
    import subprocess

    from impasto.cli.comparison import save_comparison

    def work(scenes: "Scenes") -> dict[str, Any]:
        page = save_comparison(scenes.project, scenes.verified(_request_id(receipt)))
        if show:
            # In a process of its own, so that a browser's chatter stays out of the answer.
            quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            subprocess.Popen([sys.executable, "-P", "-m", "webbrowser", "-t", page.as_uri()], **quiet)  # type: ignore[call-overload]
        return {"path": str(page), "url": page.as_uri()}

    _run(project, data, None, work)


def _request_id(receipt: str) -> str:
    path = PurePath(receipt)
    folder = path.parent if path.name == "receipt.json" and path.parent.name else path
    return folder.name if folder.parent.name == "receipts" else receipt


def _run(root: Path, data: Path, token: str | None, work: Callable[["Scenes"], dict[str, Any]]) -> None:
    """Prints the answer as JSON. A refusal exits with 1."""
    from impasto.cli.bridge import Bridge
    from impasto.embedded.folder import DataFolder

    scenes = Bridge(DataFolder(data), token, None, "scene", root, "cli").scenes
    assert scenes is not None
    answer = scenes.answer(lambda: work(scenes))
    print_json(answer)
    raise typer.Exit(0 if answer["ok"] else 1)
