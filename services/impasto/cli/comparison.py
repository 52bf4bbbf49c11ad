"""A page that shows a receipt's before and after. It is one file, with no script and nothing to fetch."""

import base64
import os
from contextlib import suppress
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

import msgspec

from impasto.canvas.values import Record
from impasto.cli.project import Project, write
from impasto.cli.receipts import FOLDER, PICTURES, Verified
from impasto.formats.excalidraw_patch import id_of

_NAME = "compare.html"
_BOOKKEEPING = ("version", "versionNonce")


def save_comparison(project: Project, verified: Verified) -> Path:
    receipt = verified.receipt
    before, after = (base64.b64encode(verified.files[name]).decode() for name in PICTURES)
    words = {name: escape(receipt[name]) for name in ("requestId", "inputPath", "inputHash", "outputHash")}
    page = Template(files(__package__).joinpath("comparison.html").read_text()).substitute(
        words, before=before, after=after, rows="".join(map(_row, receipt["changes"]))
    )
    names = (*FOLDER, receipt["requestId"])
    with project.folder(names) as folder:
        with suppress(FileNotFoundError):
            os.unlink(_NAME, dir_fd=folder)
        write(folder, _NAME, page.encode())
    return project.root.joinpath(*names, _NAME)


def _row(change: Record) -> str:
    fields = {name: values for name, values in change["properties"].items() if name not in _BOOKKEEPING}
    if change.get("created"):
        state, lines = "Added", [_shown(fields[name]["after"]) for name in ("type", "text") if name in fields]
    elif "isDeleted" in fields:
        state, lines = "Removed", []
    else:
        state = "Changed"
        lines = [f"<b>{escape(name)}</b> {_difference(**values)}" for name, values in fields.items()]
    return f"<tr><td>{state}<td><code>{escape(change['id'])}</code><td>{'<br>'.join(lines)}"


def _difference(before: object, after: object) -> str:
    """Of a list of bound elements, only those that left or joined."""
    if isinstance(after, list) and all(map(id_of, after)) and isinstance(before, list | None):
        old, new = ([id_of(entry) for entry in side or ()] for side in (before, after))
        left, joined = (key for key in old if key not in new), (key for key in new if key not in old)
        return " ".join(
            [*(f"<del>{_shown(key)}</del>" for key in left), *(f"<ins>+ {_shown(key)}</ins>" for key in joined)]
        )
    return f"<del>{_shown(before)}</del> <ins>{_shown(after)}</ins>"


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else "none" if value is None else msgspec.json.encode(value).decode()
    return escape(text if len(text) <= 200 else text[:200] + "…")
