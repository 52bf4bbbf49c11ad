"""Files in and out."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import invalid
from impasto.cli import exporting, local
from impasto.cli.app import DEFAULT_DATA, Data, NamedCanvas, app, counted, print_json, print_notes
from impasto.cli.commands.archive import open_bundle
from impasto.client.api import Api
from impasto.embedded.folder import DataFolder


@app.command("import")
def import_file(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="An .excalidraw file.")],
    data: Data = DEFAULT_DATA,
    as_json: Annotated[bool, Option("--json", help="Print the tool's answer, not a link.")] = False,
) -> None:
    """Make a canvas from a file, and print a link to it."""
    if file.suffix.lower() == ".impasto":
        open_bundle(file, data, as_json)
        return
    if file.stat().st_size > MAX_FILE_BYTES:
        raise invalid("TOO_LARGE", f"{file} is over the limit of 32 MiB.", "Split the drawing, or shrink its images.")
    info = local.ensure_server(DataFolder(data))
    name = "".join(character if character.isprintable() else " " for character in file.name)[-200:]
    answer = local.checked(
        Api(info.url, info.token).request("POST", "/api/import", file.read_bytes(), name=name, instance="cli")
    )
    if as_json:
        print_json(answer)
        return
    print_notes(answer["warnings"])
    link = f"{answer['url']}#token={info.token}"
    print(f"Imported {counted(answer['elements'], 'element')} as canvas {answer['canvasId']}: {link}")


@app.command()
def export(
    canvas: NamedCanvas,
    file: Annotated[
        Path,
        Argument(
            dir_okay=False,
            help="Ends in .png, .jpeg, .svg, .pdf, .excalidraw or .json, or for the animation .webp, .gif or .mp4.",
        ),
    ],
    data: Data = DEFAULT_DATA,
    page: Annotated[str | None, Option(help="A page's id. By default the first, or all for a PDF.")] = None,
    board: Annotated[str | None, Option(help="A board's id, to export it alone.")] = None,
    scale: Annotated[float | None, Option(help="Pixels to a canvas unit. By default 1.")] = None,
    transparent: Annotated[bool, Option("--transparent", help="Leave out the background.")] = False,
    max_size: Annotated[int | None, Option(help="The most pixels on the longer side.")] = None,
    at: Annotated[int | None, Option(help="A past revision.")] = None,
    variables: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="A CSV file with a column for each variable. Saves each row."),
    ] = None,
) -> None:
    """Save a canvas as a picture, a PDF or a file for another program."""
    options = {"page": page, "board": board, "scale": scale, "transparent": transparent or None, "maxSize": max_size}
    given = {name: value for name, value in (options | {"at": at}).items() if value is not None}
    if variables is not None:
        from impasto.cli.rows import save_rows

        saved = save_rows(DataFolder(data), canvas, file, variables, given)
        print(f"Saved {len(saved)} files, from {saved[0]} to {saved[-1]}." if saved[1:] else f"Saved {saved[0]}.")
        return
    exporting.save(DataFolder(data), canvas, file, given)
    print(f"Saved {file}.")
