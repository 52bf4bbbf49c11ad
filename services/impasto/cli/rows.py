"""`impasto export --variables`: one picture for each row of a CSV file."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, unquote

import httpx
import msgspec

from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.refusal import Refusal, failed, invalid, quoted
from impasto.canvas.values import Record
from impasto.canvas.variables import PLACEHOLDER, usage
from impasto.cli import local
from impasto.cli.app import print_notes
from impasto.cli.canvases import canvas_id, path_of
from impasto.client.api import Api
from impasto.embedded.folder import DataFolder
from impasto.formats.rows import read_rows

_AT_ONCE = 4
_NAME_CHARACTERS = 50


def save_rows(folder: DataFolder, canvas: str, file: Path, table: Path, options: Record) -> list[Path]:
    """Every row is checked before the first is drawn, and all show the canvas as it was at the start."""
    if table.stat().st_size > MAX_FILE_BYTES:
        raise invalid("TOO_LARGE", f"{table} is over the limit of 32 MiB.", "Split it.")
    local.check_has_data(folder)
    info = local.ensure_server(folder)
    api = Api(info.url, info.token)
    base = path_of(canvas_id(api, canvas))
    design = api.request("GET", f"{base}/export.json", at=str(options["at"]) if "at" in options else None)
    if "elements" not in design:
        local.checked(design)
    variables = {variable["id"]: variable for variable in design.get("variables", ())}
    variables |= {name: {"kind": "text"} for name in usage(design["elements"], variables)["missing"]}
    if not variables:
        raise invalid("INVALID_ARGUMENTS", "The canvas has no variables.", "Write {{name}} in a text.")
    try:
        rows, columns, notes = read_rows(table.read_bytes(), variables)
    except Refusal as refusal:
        raise refusal.at(table.name) from None
    paths = list(_paths(file, rows))
    print_notes(notes)
    headers = {"authorization": f"Bearer {info.token}"}

    def save(path: Path, row: dict[str, str]) -> str:
        body = options | {"values": {name: row[name] for name in columns}, "at": design["revision"]}
        response = http.post(f"{base}/filled/export{quote(file.suffix, safe='')}", content=msgspec.json.encode(body))
        if response.is_error:
            local.checked(response.json())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(response.content)
        return unquote(response.headers["impasto-warnings"])

    told: set[str] = set()
    with (
        httpx.Client(base_url=info.url, headers=headers, timeout=600, trust_env=False) as http,
        ThreadPoolExecutor(_AT_ONCE) as pool,
    ):
        try:
            for path, warnings in zip(paths, pool.map(save, paths, rows), strict=True):
                untold = set(warnings.splitlines()) - told
                print_notes(f"{path.name}: {warning}" for warning in sorted(untold))
                told |= untold
        except httpx.TransportError as error:
            raise failed("NO_SERVER", f"The server stopped answering: {error}.", "Try again.") from None
    return paths


def _paths(file: Path, rows: list[dict[str, str]]) -> Iterator[Path]:
    """post.png gives post-01.png and so on. {{name}} in the file's name is filled in, and never leaves its folder."""
    if unknown := [name for name in PLACEHOLDER.findall(file.stem) if name not in rows[0]]:
        raise invalid("INVALID_ARGUMENTS", f"No column is named {quoted(unknown[0])}.", "Change the file's name.")
    taken: set[str] = set()
    for number, row in enumerate(rows, 1):
        stem = PLACEHOLDER.sub(lambda found: _slug(row[found[1]]), file.stem)  # noqa: B023
        while not stem or not PLACEHOLDER.search(file.stem) or stem.casefold() in taken:
            stem = f"{stem}-{number:0{len(str(len(rows)))}}".lstrip("-")
            if stem.casefold() not in taken:
                break
        taken.add(stem.casefold())
        yield file.with_name(stem + file.suffix)


def _slug(value: str) -> str:
    return re.sub(r"\W+", "-", value)[:_NAME_CHARACTERS].strip("-")
