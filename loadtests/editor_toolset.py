"""The median time of each tool of the editor toolset in milliseconds. Each read comes just after a write."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from grpc import RpcError

from loadtests.harness import Row, figure, impasto, milliseconds
from tests.support.grpc import Grpc
from tests.support.mcp import over_http
from tests.support.operations import grid, update
from tests.support.outside import Outside
from tests.support.pages import Holder, placed
from tests.support.stores import eventually_projected

REPEATS = 7
SLOW = ("analyze_current_layout", "suggest_improvements")
Arguments = dict[str, Any]


def calls(holder: Holder) -> dict[str, Callable[[int], Arguments]]:
    """For each tool, its arguments for one repeat. What is added lies clear of the boxes."""

    def slot(_: int) -> Arguments:
        loaded = holder.write("load_layout_template", templateId="builtin:feature-stack")
        return {"elementId": loaded["slots"][0]["elementId"], "role": "text"}

    def beside(at: int) -> Arguments:
        return placed(-3000, 100 * at)

    table = {"rows": 2, "cols": 2, "headers": ["A", "B"], "data": [["1", "2"]]}
    return {
        "list_tools": lambda _: {},
        "describe_tools": lambda _: {"names": "add_element"},
        "capture_canvas": lambda _: {"limit": 10},
        "get_canvas_text": lambda _: {"limit": 10},
        "list_boards": lambda _: {},
        "inspect_board": lambda _: {"boardId": "primary", "limit": 10},
        "list_layout_templates": lambda _: {},
        "get_layout_template": lambda _: {"templateId": "builtin:feature-stack"},
        "analyze_current_layout": lambda _: {"focusArea": "all"},
        "suggest_improvements": lambda _: {"improvementType": "spacing"},
        "search_internet_images": lambda _: {"query": "fields"},
        "set_ui_lock": lambda _: {"locked": True},
        "zoom_canvas": lambda _: {"direction": "in"},
        "configure_canvas": lambda at: {"gridRows": 20 + at},
        "add_element": lambda at: {"elementType": "text", **beside(at)},
        "add_table": lambda at: table | beside(at),
        "add_math": lambda at: {"formula": f"x^{{{at}}}", **beside(at)},
        "remove_element": lambda _: {"elementId": "b1"},
        "add_board": lambda _: {},
        "generate_layout": lambda _: {"layoutDescription": "A flyer", "layoutStyle": "hero", "elementCount": 4},
        "load_layout_template": lambda _: {"templateId": "builtin:sidebar-split"},
        "set_layout_slot_role": slot,
        "generate_diagram": lambda at: {"prompt": f"flowchart TD\n A --> B{at}"},
        "generate_mind_map": lambda at: {"topic": f"mindmap\n  root\n    Idea {at}"},
        "add_page": lambda _: {},
    }


def measure() -> Iterator[Row]:
    rows: dict[str, Row] = {}
    with (
        tempfile.TemporaryDirectory(prefix="impasto-bench-") as folder,
        Outside(Path(folder)) as outside,
        ExitStack() as stack,
    ):
        server = stack.enter_context(impasto(environment=outside.environment))
        for size in (10, 10_000):
            agent, boxes = server.agent().create(), grid(size)
            for start in range(0, size, 5000):
                agent.edit(*boxes[start : start + 5000])
            eventually_projected(server)
            holder, mcp, grpc = Holder(agent), stack.enter_context(over_http(agent, "?toolsets=editor")), Grpc(agent)
            interfaces = {
                "HTTP": agent.attempt,
                "MCP": partial(mcp.call, canvasId=agent.id),
                "gRPC": partial(through_grpc, grpc),
            }
            serial = iter(range(1000, 10**9))
            for tool, arguments in calls(holder).items():
                for interface, call in interfaces.items():
                    times = []
                    for _ in range(1 if tool in SLOW and size > 10 else REPEATS):
                        given = arguments(at := next(serial) % 900)
                        revision = agent.edit(update("b0", name=f"{tool} {at}"))["revision"]
                        given |= {"expectedRevision": revision} if takes_revision(tool) else {}
                        times.append(milliseconds(partial(checked, call, tool, given)))
                    rows.setdefault(tool, {"tool": tool})[f"{interface}, {size:,}"] = figure(statistics.median(times))
    yield from rows.values()


def takes_revision(tool: str) -> bool:
    return tool.startswith(("add_", "generate_", "configure_", "remove_", "load_", "set_layout"))


def through_grpc(grpc: Grpc, tool: str, **arguments: Any) -> Arguments:
    try:
        grpc.invoke("CallTool", name=tool, arguments=arguments)
    except RpcError as error:
        return {"ok": False, "code": str(error.details()).partition(":")[0]}
    return {"ok": True}


def checked(call: Callable[..., Arguments], tool: str, arguments: Arguments) -> None:
    answer = call(tool, **arguments)
    assert answer["ok"] or answer["code"] == "APPROVAL_REQUIRED", (tool, answer)
