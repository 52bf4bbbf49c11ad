"""A 15-node diagram drawn, checked and pictured over MCP stdio, by each way that a product documents.

Characters are all the text that passes a model: the server's instructions and tool listing as compact JSON, then each
call's name, arguments and reply. Each way gives one picture, counted apart in pixels, as models charge for it.
The time runs from the first call to the last reply, with no model, on a server that has drawn a diagram before. The
peer has its browser tab open, which it needs, and its screenshot waits 3.8 s on timers of its own.

Its guide checks a drawing with describe_scene and a screenshot. Its shortest way leaves the check to the model's eye,
and the ratios are against that.
"""

import base64
import io
import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from loadtests.harness import ROUNDS, Ratio, Row, figure, impasto, spread
from loadtests.mcp_calls import PEER, own_program, peer_program
from tests.support.browser import launch
from tests.support.mcp import Mcp, over_stdio

TIERS = [
    {"web": "Web app", "ios": "Mobile app"},
    {"cdn": "CDN", "gate": "API gateway"},
    {"auth": "Sign-in", "cart": "Basket", "order": "Orders", "find": "Search"},
    {"users": "User store", "cache": "Cache", "pay": "Payments", "bus": "Event bus", "index": "Search index"},
    {"mail": "Mailer", "stats": "Analytics"},
]
ARROWS = [
    pair.split(">")
    for pair in (
        *("web>cdn", "web>gate", "ios>gate", "gate>auth", "gate>cart", "gate>order", "gate>find", "auth>users"),
        *("cart>cache", "order>pay", "order>bus", "find>index", "bus>mail", "bus>stats"),
    )
]
MERMAID = "\n".join(
    ["flowchart TD", *(f"{key}[{text}]" for tier in TIERS for key, text in tier.items()), *map(" --> ".join, ARROWS)]
)
ELEMENTS = [
    {"id": key, "type": "rectangle", "x": 220 * x - 110 * len(tier), "y": 160 * y, "width": 160, "height": 60}
    | {"text": text}
    for y, tier in enumerate(TIERS)
    for x, (key, text) in enumerate(tier.items())
] + [{"type": "arrow", "x": 0, "y": 0, "startElementId": start, "endElementId": end} for start, end in ARROWS]


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


class Tally:
    def __init__(self, mcp: Mcp) -> None:
        tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in mcp.tools()]
        self._mcp, self.listing = mcp, len(compact(tools)) + len(mcp.client.instructions or "")
        self.calls = self.exchanged = 0
        self.milliseconds = 0.0

    def call(self, tool: str, **arguments: Any) -> str:
        started = time.perf_counter()
        result = self._mcp.result(tool, **arguments)
        self.milliseconds += (time.perf_counter() - started) * 1000
        text = "".join(block.text for block in result.content if block.type == "text")
        assert not result.is_error, text
        self.calls += 1
        self.exchanged += len(tool) + len(compact(arguments)) + len(text)
        for block in result.content:
            if block.type == "image":
                self.picture = Image.open(io.BytesIO(base64.b64decode(block.data)))
        return text


def by_mermaid(tally: Tally, page: Page) -> None:
    """It answers before its tab has drawn anything. A model's own delay would cover that, so it is not counted."""
    with page.expect_console_message(lambda message: "converted successfully" in message.text, timeout=120_000):
        tally.call("create_from_mermaid", mermaidDiagram=MERMAID)
    tally.call("get_canvas_screenshot")


def by_elements(tally: Tally, _: Page) -> None:
    tally.call("read_diagram_guide")
    tally.call("batch_create_elements", elements=ELEMENTS)
    tally.call("describe_scene")
    tally.call("get_canvas_screenshot")


def theirs(way: Callable[[Tally, Page], None]) -> Tally:
    with (
        peer_program() as (url, program),
        over_stdio(**program) as mcp,
        sync_playwright() as playwright,
        launch(playwright) as browser,
    ):
        for _ in ("to warm up", "to count"):
            mcp.result("clear_canvas")
            with browser.new_page() as page:
                # It looks for its fonts on the web. Playwright's own routes would stall while a call waits.
                devtools = page.context.new_cdp_session(page)
                devtools.send("Network.enable")
                devtools.send("Network.setBlockedURLs", {"urls": ["https://*"]})
                page.goto(url)
                page.get_by_text("Connected", exact=True).wait_for()
                tally = Tally(mcp)
                way(tally, page)
        assert min(tally.picture.size) > 200
        return tally


def ours(*, makes_canvas: bool) -> Tally:
    with impasto() as server:
        for source in ("flowchart LR; one --> two", MERMAID):
            agent = server.agent() if makes_canvas else server.agent().create()
            with over_stdio(**own_program(agent)) as mcp:
                tally, named = Tally(mcp), {}
                if makes_canvas:
                    named["canvasId"] = json.loads(tally.call("create_canvas", name="Shop"))["canvasId"]
                answer = json.loads(tally.call("add_diagram", source=source, snapshot=True, **named))
        assert (len(answer["boxes"]), answer["warnings"]) == (15, [])
        return tally


def measure() -> Iterator[Row]:
    ways = {
        f"{PEER}: Mermaid, then a screenshot": lambda: theirs(by_mermaid),
        f"{PEER}: its guide, elements, describe_scene and a screenshot": lambda: theirs(by_elements),
        "Impasto, on its connection's canvas as the peer is: add_diagram": lambda: ours(makes_canvas=False),
        "Impasto: create_canvas, then add_diagram": lambda: ours(makes_canvas=True),
    }
    tallies = {name: [way() for _ in range(ROUNDS)] for name, way in ways.items()}
    for name, rounds in tallies.items():
        yield {
            "way": name,
            "calls": rounds[0].calls,
            "listing, characters": figure(rounds[0].listing),
            "arguments and replies, characters": figure(rounds[0].exchanged),
            "picture": " by ".join(map(str, rounds[0].picture.size)),
            "ms": spread([tally.milliseconds for tally in rounds]),
        }
    shortest, guided, own, _ = tallies.values()
    costs: dict[str, Callable[[Tally], float]] = {
        "calls": lambda tally: tally.calls,
        "characters": lambda tally: tally.listing + tally.exchanged,
        "time": lambda tally: tally.milliseconds,
    }
    for name, cost in costs.items():
        ratios = [[cost(a) / cost(b) for a, b in zip(other, own, strict=True)] for other in (shortest, guided)]
        yield {
            "cost": name,
            "the peer's shortest way over ours": Ratio(f"a 15-node diagram: {name}", PEER, ratios[0], 2),
            "its guided way over ours": spread(ratios[1]),
        }
