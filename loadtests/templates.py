"""The tools for fonts, brand kits, variables, HTML blocks and components, and exporting 100 rows of variables."""

import csv
import itertools
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from examples.designs import post
from impasto.client import Client
from loadtests.core_tools import checked
from loadtests.harness import Row, cpu_seconds, figure, impasto, milliseconds
from tests.support.mcp import over_http
from tests.support.server import User, cli
from tests.support.templates import BLOCK, add_html

REPEATS, ROWS = 5, 100
Arguments = dict[str, object]


def calls(design: User) -> dict[str, tuple[str, Callable[[], Arguments]]]:
    """For each row, a tool and a way to make fresh arguments for it. Added blocks go off the board."""
    numbers, away = itertools.count(1), {"x": 3000, "y": 0}
    block = add_html(design, 100, 700)["id"]
    file = design.call("export_component", blockId=block)["yaml"]
    logo = '<svg viewBox="0 0 40 20"><rect width="40" height="20"/></svg>'

    def changed() -> Arguments:
        design.call("update_html_block", id=block, values={"title": str(next(numbers))})
        return {}

    return {
        "search_fonts": ("search_fonts", lambda: {"query": "sans", "weights": [400, 700]}),
        "update_brand_kit": ("update_brand_kit", lambda: {"name": str(next(numbers)), "fonts": {"body": "Inter"}}),
        "save_brand_logo": ("save_brand_logo", lambda: {"name": "Mark", "svg": logo}),
        "get_brand_kit": ("get_brand_kit", dict),
        "add_brand_logo": ("add_brand_logo", lambda: away),
        "set_variables": (
            "set_variables",
            lambda: {"variables": [{"name": "where", "value": f"Gate {next(numbers)}"}]},
        ),
        "add_block, html": ("add_block", lambda: {"type": "html", "properties": BLOCK, **away}),
        "get_html_block": ("get_html_block", lambda: {"id": block}),
        "update_html_block": ("update_html_block", lambda: {"id": block, "html": f"<div></div>{next(numbers)}"}),
        "load_starter_pack": ("load_starter_pack", dict),
        "import_component": ("import_component", lambda: {"yaml": f"{file}# {next(numbers)}", "replace": True}),
        "list_components": ("list_components", dict),
        "add_component": ("add_component", lambda: {"id": "Bar chart", **away}),
        "export_component": ("export_component", lambda: {"componentId": "Bar chart"}),
        "get_canvas_snapshot, after an HTML block changed": ("get_canvas_snapshot", changed),
    }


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
    return {"work": name, "interface": "command line", "ms": figure(taken), "server CPU, s": figure(used)}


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
        with over_http(design, "?toolsets=blocks") as mcp:
            for name, (tool, arguments) in calls(design).items():
                for interface, call in {"HTTP": design.call, "MCP over HTTP": mcp.call}.items():
                    times = [
                        milliseconds(partial(checked, call, tool, canvasId=design.id, **arguments()))
                        for _ in range(REPEATS)
                    ]
                    yield {
                        "work": name,
                        "interface": interface,
                        "ms": figure(statistics.median(times)),
                        "server CPU, s": "",
                    }
