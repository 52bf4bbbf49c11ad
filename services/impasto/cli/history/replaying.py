"""`impasto replay`."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from impasto.archive.bundle_file import Bundle
from impasto.canvas.values import Record
from impasto.cli import exporting, progress
from impasto.cli.app import print_json, print_notes, printable
from impasto.cli.history.lines import brief, event_line
from impasto.cli.history.remote import Remote, revision_among
from impasto.embedded.folder import DataFolder

if TYPE_CHECKING:
    from impasto.cli.history.rerun import History, Report


def write_state(remote: Remote, file: Path | None, query: dict[str, object]) -> None:
    """The file is written only once all of it has arrived."""
    with progress.shown() as show:
        show("Replaying", 0, None)
        content, warnings = exporting.fetch(remote.api, remote.canvas, file.suffix if file else ".json", query)
    print_notes(warnings)
    if file is None:
        print_json(msgspec.Raw(content))
    else:
        file.write_bytes(content)
        print(f"Saved {file}.")


class _Bundled:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self.canvas, self.events, self.calls = bundle, bundle.canvas, bundle.events, bundle.calls

    def blob(self, content_hash: str) -> tuple[bytes, str] | None:
        media_type = self._bundle.blobs.get(content_hash)
        return (self._bundle.blob(content_hash), media_type) if media_type else None

    def names(self) -> list[Record]:
        names = {event.named.revision: event.named.name for event in self.events() if event.named}
        return [{"revision": revision, "name": name} for revision, name in names.items() if name]


def rerun_history(folder: DataFolder, canvas: str, at: str | None, *, as_json: bool) -> bool:
    """Of a bundle's file, which needs no server, or of a canvas. Gives whether every outcome was the same."""
    from impasto.engine.engine import check_revision
    from impasto.render.families import FOLDER_VARIABLE

    os.environ[FOLDER_VARIABLE] = str(folder.path / "fonts")  # Text is measured in the fonts that the server fetched.
    with ExitStack() as stack:
        history: Remote | _Bundled
        if Path(canvas).is_file():
            bundle = stack.enter_context(Bundle.open(canvas))
            history, latest = _Bundled(bundle), bundle.manifest.revision
        else:
            history = Remote(folder, canvas)
            latest = history.get("timeline")["latest"]
        until = None if at is None else revision_among(at, history.names)
        check_revision(latest if until is None else until, latest)
        return _report_rerun(history, until, until or latest, as_json=as_json)


def _report_rerun(history: "History", until: int | None, total: int, *, as_json: bool) -> bool:
    from impasto.cli.history.rerun import rerun

    with progress.shown() as show:
        report = asyncio.run(rerun(history, until, lambda reached: show("Running the calls again", reached, total)))
    if as_json:
        counts = {"calls": report.calls, "refusals": report.refusals, "handEdits": report.hand_edits}
        difference = {"event": report.differing, "mismatches": [found._asdict() for found in report.mismatches]}
        answer = {"ok": report.differing is None, "revision": report.revision, **counts, "skipped": {**report.skipped}}
        print_json(answer | (difference if report.differing else {}))
    else:
        print("\n".join(map(printable, _lines(report))))
    return report.differing is None


def _lines(report: "Report") -> Iterator[str]:
    for cause, count in report.skipped.items():
        yield f"Taken as recorded, {count:,} of {cause}."
    if (event := report.differing) is None:
        ran = f"Calls: {report.calls:,}. Refusals: {report.refusals:,}. Hand edits between them: {report.hand_edits:,}."
        yield f"Every outcome is the same, up to revision {report.revision}. {ran}"
        return
    at = f"made revision {event.revision}" if event.revision else f"came after revision {report.revision}"
    yield f"The first call whose outcome differs is the {event.tool} that {at}:"
    yield event_line(event)
    yield f"  arguments: {brief(event.arguments, 1_000)}"
    for place, recorded, now in report.mismatches:
        yield from (f"  {place}", f"    recorded: {brief(recorded, 400)}", f"    now:      {brief(now, 400)}")
