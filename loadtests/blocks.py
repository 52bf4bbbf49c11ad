"""The median time of the design tools in milliseconds, on a post and on the same post with 5,000 more elements."""

import itertools
import statistics
from collections.abc import Callable, Iterator
from functools import partial

from examples.designs import post
from impasto.client import Client
from loadtests.core_tools import checked
from loadtests.harness import Row, figure, impasto, milliseconds
from tests.support.blocks import BLOCKS, add
from tests.support.mcp import over_http
from tests.support.operations import box
from tests.support.server import User

REPEATS = 7
Arguments = dict[str, object]


def calls(design: User) -> dict[str, tuple[str, Callable[[], Arguments]]]:
    """For each row, a tool and a way to make fresh arguments for it. Added blocks go off the board."""
    numbers, away = itertools.count(1), {"x": 3000, "y": 0}
    trio = [add(design, "shape", {"x": 3000 + x, "y": 900})["id"] for x in (0, 200, 900)]

    def scattered(**arguments: object) -> Arguments:
        design.call("update_block", id=trio[1], x=3200 + next(numbers) % 100, y=1000 + next(numbers) % 100)
        return {"ids": trio, **arguments}

    def selected(command: str) -> Arguments:
        design.call("select_blocks", ids=trio)
        design.call("run_command", id="edit.nudge-down")
        return {"id": command}

    ends = itertools.cycle(["back", "front"])
    return {
        "get_canvas_snapshot": ("get_canvas_snapshot", dict),
        "export_image, PNG": ("export_image", dict),
        "export_image, JPEG, returned": ("export_image", lambda: {"format": "jpeg", "destination": "return"}),
        "export_image, SVG": ("export_image", lambda: {"format": "svg"}),
        "get_design_guide": ("get_design_guide", dict),
        "list_block_types": ("list_block_types", dict),
        "list_commands": ("list_commands", dict),
        "search_icons": ("search_icons", lambda: {"query": "rising chart"}),
        "get_workspace": ("get_workspace", dict),
        **{
            f"add_block, {name}": ("add_block", lambda name=name: {"type": name, "properties": BLOCKS[name], **away})
            for name in BLOCKS
        },
        "update_block": ("update_block", lambda: {"id": trio[0], "properties": {"shadowBlur": next(numbers) % 400}}),
        "delete_blocks": ("delete_blocks", lambda: {"ids": [add(design, "shape", away)["id"]]}),
        "select_blocks": ("select_blocks", lambda: {"ids": trio}),
        "align_blocks": ("align_blocks", partial(scattered, alignment="top")),
        "distribute_blocks": ("distribute_blocks", partial(scattered, axis="horizontal")),
        "reorder_block": ("reorder_block", lambda: {"id": trio[0], "position": next(ends)}),
        "run_command, edit.duplicate": ("run_command", partial(selected, "edit.duplicate")),
        "run_command, edit.undo": ("run_command", partial(selected, "edit.undo")),
        "set_guides": ("set_guides", lambda: {"vertical": [next(numbers)]}),
        "set_canvas_background": (
            "set_canvas_background",
            lambda: {"dynamic": {"style": "mesh", "seed": next(numbers)}},
        ),
        "set_canvas_size": ("set_canvas_size", lambda: {"width": 1080 + next(numbers), "height": 1350}),
        "create_workspace": ("create_workspace", lambda: {"name": "Next", "width": 1080, "height": 1080}),
    }


def measure() -> Iterator[Row]:
    with impasto() as server:
        agent = server.agent()
        for extra in (0, 5000):
            with Client(server.url, agent.token) as client:
                design = agent.on(post.build(client).get_workspace().id)
            if extra:
                design.edit(*(box(f"b{i}", i % 70 * 15, i // 70 * 18, width=8, height=8) for i in range(extra)))
            with over_http(design, "?toolsets=blocks") as mcp:
                for name, (tool, arguments) in calls(design).items():
                    row: Row = {"more elements": f"{extra:,}", "call": name}
                    for interface, call in {"HTTP": design.call, "MCP over HTTP": mcp.call}.items():
                        times = [
                            milliseconds(partial(checked, call, tool, canvasId=design.id, **arguments()))
                            for _ in range(REPEATS)
                        ]
                        row[interface] = figure(statistics.median(times))
                    yield row
