"""Keeping what is stored: verifying it, backups, bundles and erasing."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from impasto.archive import WIPE_MARK
from impasto.canvas.refusal import Refusal, blocked, failed
from impasto.cli import local
from impasto.cli.app import DEFAULT_DATA, Data, NamedCanvas, Nats, Postgres, app, counted, print_json, print_notes
from impasto.cli.canvases import canvas_id, path_of
from impasto.client.api import Api
from impasto.embedded.folder import DataFolder

Overwrite = Annotated[bool, Option("--overwrite", help="Write over the file if it exists.")]


@app.command()
def verify(
    canvas: Annotated[str | None, Argument(help="One canvas's id. By default everything.")] = None,
    data: Data = DEFAULT_DATA,
    nats: Nats = None,
    postgres: Postgres = None,
) -> None:
    """Check the hash chain and the blobs, and that replay, snapshots, PostgreSQL and the Yjs document agree.

    It names the first difference, and then exits with 1.
    """
    from impasto.cli import verifying

    report = verifying.run(DataFolder(data), canvas, nats, postgres)
    print_notes(report.notes)
    counts = (report.events, "event"), (report.blobs, "blob"), (report.snapshots, "snapshot")
    print(f"All is well: {counted(report.canvases, 'canvas', 'es')}, {', '.join(counted(*c) for c in counts)}.")


@app.command()
def backup(
    file: Annotated[Path, Argument(dir_okay=False, help="The file to write.")],
    data: Data = DEFAULT_DATA,
    overwrite: Overwrite = False,
    nats: Nats = None,
) -> None:
    """Save everything that the server stores as one file. The server may be running."""
    from rich.filesize import decimal

    from impasto.cli import backing_up

    manifest = backing_up.back_up(DataFolder(data), file, nats, overwrite=overwrite)
    print(f"Saved {counted(manifest.canvases, 'canvas', 'es')} in {file} ({decimal(file.stat().st_size)}).")
    if (secret := data / "secret.key").exists():
        print_notes([f"The API keys in it open only with {secret}. Keep a copy of that, elsewhere."])


@app.command()
def restore(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A file from `impasto backup`.")],
    data: Data = DEFAULT_DATA,
    replace: Annotated[bool, Option("--replace", help="Drop all the data that is there now.")] = False,
    nats: Nats = None,
) -> None:
    """Put a backup into an empty data folder or, with --replace, in place of a folder's data."""
    from impasto.cli import backing_up

    manifest = backing_up.restore(DataFolder(data), file, nats, replace=replace)
    made = datetime.fromtimestamp(manifest.made).astimezone()
    print(f"Restored {counted(manifest.canvases, 'canvas', 'es')}, as of {made:%Y-%m-%d %H:%M:%S %Z}.")
    print("`impasto link` prints the owner's sign-in link.")


@app.command()
def bundle(
    canvas: NamedCanvas,
    file: Annotated[Path, Argument(dir_okay=False, help="The file to write, such as report.impasto.")],
    data: Data = DEFAULT_DATA,
    overwrite: Overwrite = False,
) -> None:
    """Save one canvas's whole history, with its images and no secret, as a file that another server opens."""
    from impasto.cli import bundling

    local.check_has_data(folder := DataFolder(data))
    with local.new_file(file, overwrite=overwrite) as written:
        info = local.ensure_server(folder)
        bundling.download(info, canvas_id(Api(info.url, info.token), canvas), written)
    print(f"Saved {file}. It holds all that was ever on the canvas, removed things too.")


@app.command("open")
def open_bundle(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A file from `impasto bundle`.")],
    data: Data = DEFAULT_DATA,
    as_json: Annotated[bool, Option("--json", help="Print the server's answer, not a link.")] = False,
) -> None:
    """Make a new canvas from a bundle, with all of its history, and print a link to it."""
    from impasto.cli import bundling

    info = local.ensure_server(DataFolder(data))
    answer = bundling.upload(info, file)
    if as_json:
        print_json(answer)
        return
    print_notes(answer["warnings"])
    opened = f"{counted(answer['revision'], 'revision')} as canvas {answer['canvasId']}"
    print(f"Opened {opened}: {answer['url']}#token={info.token}")


@app.command()
def erase(
    canvas: NamedCanvas,
    data: Data = DEFAULT_DATA,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    wipe_later: Annotated[
        bool, Option("--wipe-later", help="Do not restart the server. The bytes stay on disk until its next start.")
    ] = False,
) -> None:
    """Remove a canvas, its history and its images for good.

    A running server restarts, to wipe their bytes from its files.
    """
    folder = DataFolder(data)
    with local.served(folder) as api:
        canvas, name = _identify(api, canvas)
        if not yes:
            _confirm(canvas, name)
        answer = local.checked(api.request("DELETE", path_of(canvas), confirm=canvas))
        print(f"Erased canvas {canvas}, its history and {counted(answer['files'], 'file')}. Backups keep theirs.")
        if (run := folder.run()) is None or not {"nats", "postgres"} & run.children.keys():
            return
        if wipe_later:
            print("Nothing can read it now. The next start of the server wipes its bytes from the data folder's files.")
        else:
            _wipe(folder)


def _wipe(folder: DataFolder) -> None:
    from impasto.cli import progress

    with progress.shown() as report:
        report("Restarting the server, to wipe its files", 0, None)
        local.restart_server(folder)
    if (folder.path / WIPE_MARK).exists():
        reason = "Nothing can read the canvas, but its bytes could not be wiped from the data folder's files."
        raise failed(
            "NOT_WIPED", reason, "The server's log has the cause, such as a full disk. Each start tries again."
        )


def _identify(api: Api, canvas: str) -> tuple[str, str | None]:
    """Its id and name. One that is damaged, or half erased, has only the id that was given."""
    try:
        found = canvas_id(api, canvas)
    except Refusal as refusal:
        if refusal.code != "NOT_FOUND":
            raise
        unconfirmed = api.request("DELETE", path_of(canvas))
        if unconfirmed["code"] != "NOT_CONFIRMED":
            raise
        return canvas, None
    return found, local.checked(api.call("read_canvas", b'{"ids":[]}', found, "cli")).get("name")


def _confirm(canvas: str, name: str | None) -> None:
    named = f"{name!r} ({canvas})" if name else canvas
    print(f"This erases canvas {named}, all of its history and its images. It cannot be undone.", file=sys.stderr)
    try:
        typed = typer.prompt("Type its id to go on", default="", show_default=False, err=True)
    except typer.Abort:
        typed = ""
    if typed.strip() != canvas:
        raise blocked("NOT_CONFIRMED", "Nothing was erased.", "Type the canvas's id, or pass --yes.")
