"""Choosing the checks that fit an installation, running them, and showing what they found."""

from collections.abc import Iterator
from contextlib import suppress

import uvloop
from rich.console import Console
from rich.table import Table
from rich.text import Text

from impasto.cli.doctor import machine, serving, stores
from impasto.cli.doctor.findings import Finding
from impasto.embedded.folder import DataFolder
from impasto.embedded.swapping import has_log
from impasto.gateway.self_report import surroundings

_STYLES = {"ok": "green", "note": "dim", "warning": "yellow", "fault": "bold red"}


def examine(
    folder: DataFolder, port: int, public_url: str | None, nats: str | None, postgres: str | None, monitors: list[str]
) -> Iterator[Finding]:
    yield from machine.check_folder(folder)
    run = info = None
    has_data = False
    with suppress(OSError):  # The folder's check has said why.
        run, info, has_data = folder.run(), folder.running(), has_log(folder)
    is_private = nats is None
    if run is not None and run.server.find() and run.stores:
        is_private = is_private and "nats" in run.children
        nats, postgres = nats or run.stores[0], postgres or run.stores[1]
        if info is None:
            yield Finding("warning", "server", "It is starting or stopping.", "If that lasts, see its log.")
        else:
            yield from serving.check_server(info, public_url)
    else:
        how = "It did not stop politely, which loses nothing." if run else "It is not running."
        yield Finding("note", "server", how, "`impasto serve` starts it.")
        yield from machine.check_ports(port)
        yield from serving.check_surroundings([surroundings()])
        if public_url is not None:
            yield serving.check_public_url(public_url)
    for name, url in (("NATS", nats), ("PostgreSQL", postgres)):
        if url is None:
            found = "The private one is stopped." if has_data else "The first start makes a private one."
            yield Finding("note", name, found, f"For one of your own, give --{name.lower().removesuffix('ql')} URL.")

    async def look_at_stores() -> list[Finding]:
        return [finding async for finding in stores.check_stores(nats, postgres, is_serving=info is not None)]

    yield from uvloop.run(look_at_stores())
    if is_private:
        yield Finding("ok", "fsync", "The private NATS calls fsync before each acknowledgement.")
    else:
        yield from stores.check_fsync(monitors)


def show(findings: list[Finding]) -> None:
    table = Table.grid(padding=(0, 2))
    for overflow in ("ellipsis", "ellipsis", "fold"):
        table.add_column(overflow=overflow, no_wrap=overflow != "fold")
    for finding in findings:
        words = Text(finding.found).append(f"\n{finding.advice}" if finding.advice else "", "italic")
        table.add_row(Text(finding.status, _STYLES[finding.status]), finding.check, words)
    faults, warnings = (sum(finding.status == status for finding in findings) for status in ("fault", "warning"))
    console = Console(highlight=False)
    console.print(table, width=None if console.is_terminal else 200, crop=False)
    console.print(f"\nFaults: {faults}. Warnings: {warnings}." if faults or warnings else "\nAll is well.")
