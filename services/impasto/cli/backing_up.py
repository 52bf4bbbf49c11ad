"""`impasto backup` and `impasto restore`, and wiping what was erased, which is the one and then the other."""

import secrets
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import IO

import uvloop

from impasto.archive import WIPE_MARK, tally, users
from impasto.archive.backups import Backup, BackupManifest, write_backup
from impasto.archive.progress import Progress
from impasto.canvas.refusal import Refusal, blocked
from impasto.cli import local, progress, stores
from impasto.embedded import swapping
from impasto.embedded.children import Children
from impasto.embedded.folder import DataFolder, Run
from impasto.embedded.nats_server import start_nats
from impasto.embedded.waiting import once_up
from impasto.eventlog.connection import connect
from impasto.eventlog.epochs import COPIED, Epochs
from impasto.eventlog.streams import Streams
from impasto.gateway.tokens import hash_of


def back_up(folder: DataFolder, path: Path, nats: str | None, *, overwrite: bool) -> BackupManifest:
    with (
        local.new_file(path, overwrite=overwrite) as file,
        stores.urls(folder, nats, None, read_models=False) as (url, _),
        progress.shown() as report,
    ):
        return uvloop.run(_copy_out(url, file, report))


async def _copy_out(url: str, file: IO[bytes], report: Progress) -> BackupManifest:
    async with stores.log_at(url) as log:
        return await write_backup(log, file, report)


def restore(folder: DataFolder, path: Path, nats: str | None, *, replace: bool) -> BackupManifest:
    """The old data stays, and is served, until the new is whole. A running server then starts again by itself."""
    with path.open("rb") as file, progress.shown() as report:
        backup = Backup(file, report)
        run = _running(folder)
        if run is not None and "nats" not in run.children:
            raise blocked("ALREADY_RUNNING", "The server is using a NATS of your own.", "Stop it, and pass --nats.")
        if nats is None and swapping.has_log(folder) and not replace:
            raise _occupied(str(folder.path))
        folder.create()
        with swapping.next_log(folder) if nats is None else nullcontext(nats) as url:
            has_agent = uvloop.run(_restore(folder, url, backup, report, replace=replace))
    local.note_log(folder, is_private=nats is None)
    if not has_agent:
        (folder.path / "agent.json").unlink(missing_ok=True)
    if nats is None:
        if _running(folder):
            local.restart_server(folder)
        else:
            with folder.locked():
                Children(folder).stop()  # A killed server may have left its stores running.
                swapping.take_next_log(folder)
    return backup.manifest


async def _restore(folder: DataFolder, url: str, backup: Backup, report: Progress, *, replace: bool) -> bool:
    """Gives whether the backup knows the folder's default agent token."""
    await _copy_in(url, backup, report, replace=replace)
    async with stores.log_at(url) as log:
        await Epochs.disown_earlier(await log.bucket("settings"))
        agent = (folder.read("agent.json", dict[str, str]) or {}).get("token", "")
        return await (await log.bucket("tokens")).get(hash_of(agent)) is not None


async def _copy_in(url: str, backup: Backup, report: Progress, *, replace: bool = False) -> None:
    client = await once_up("NATS", lambda: connect(url))
    try:
        streams = Streams(client)
        if (present := await streams.names()) and not replace:
            raise _occupied("That NATS")
        if present:
            await users.check_unused(client)
            backup.check(report)
        for name in present:
            await streams.delete(name)
        await backup.fill(streams, report)
    finally:
        await client.close()
    async with stores.log_at(url) as log:
        settings = await log.bucket("settings")
        await tally.start_afresh(settings)
        await settings.put(COPIED, secrets.token_hex(8).encode())


def _occupied(place: str) -> Refusal:
    hint = "Restore into an empty folder, or pass --replace to put the backup in place of all of it."
    return blocked("EXISTS", f"{place} already holds Impasto data, and nothing was changed.", hint)


def _running(folder: DataFolder) -> Run | None:
    run = folder.run()
    return run if run and run.server.find() else None


def wipe(folder: DataFolder) -> None:
    """Under the folder's lock. The stores only unlink what is erased, so their files are written afresh without it."""
    print("Wiping what was erased from the data folder's files.", file=sys.stderr)
    with tempfile.TemporaryFile(dir=folder.path) as file, progress.shown() as report:
        children = Children(folder)
        try:
            uvloop.run(_copy_out(start_nats(children), file, report))
        finally:
            children.stop()
        with swapping.next_log(folder) as url:
            uvloop.run(_copy_in(url, Backup(file, report), report))
    swapping.take_next_log(folder)
    (folder.path / WIPE_MARK).unlink()
