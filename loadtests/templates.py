"""Exporting a template once for each of 100 rows of variables."""

import csv
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from examples.designs import post
from impasto.client import Client
from loadtests.harness import Row, cpu_seconds, figure, impasto, milliseconds
from tests.support.server import User, cli

ROWS = 100


def export_rows(design: User, name: str) -> Row:
    """The whole command, with its start, for PNGs of 1080 by 1350. Each row has its own headline and QR code."""
    with tempfile.TemporaryDirectory() as folder:
        with (table := Path(folder, "rows.csv")).open("w", newline="") as file:
            rows = ((f"Walk number {n} in the dunes", f"Gate {n}", f"example.com/{n}") for n in range(ROWS))
            csv.writer(file).writerows([("headline", "where", "link"), *rows])
        server = design.server
        used = cpu_seconds(server.process.pid)
        taken = milliseconds(
            partial(cli, server.path, "export", design.id, Path(folder, "post.png"), "--variables", table)
        )
        used = cpu_seconds(server.process.pid) - used
        assert len({path.read_bytes() for path in Path(folder).glob("*.png")}) == ROWS
    return {"work": name, "ms": figure(taken), "server CPU, s": figure(used)}


def measure() -> Iterator[Row]:
    with impasto() as server:
        agent = server.agent()
        with Client(server.url, agent.token) as client:
            design = agent.on(post.build(client).get_workspace().id)
        yield export_rows(design, f"export {ROWS} rows of the example post")
        design.call("load_starter_pack")
        button = design.call("add_component", id="Call to action", x=88, y=860)["id"]
        design.call("update_html_block", id=button, values={"label": "{{where}}"})
        yield export_rows(design, f"export {ROWS} rows, with an HTML block that differs in each")
