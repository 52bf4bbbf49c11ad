"""The panels and the home page's work on a large canvas, in milliseconds.

Browser rows are the time that the page's main thread is busy for one action, drawing included.
"""

from collections.abc import Iterator

from playwright.sync_api import expect, sync_playwright

from loadtests.harness import ROUNDS, Row, impasto, milliseconds, spread
from loadtests.seeded import filled
from tests.support.browser import Tab, launch
from tests.support.operations import grid, update

SIZES = (100, 10_000)
SETTLED = "new Promise((done) => requestAnimationFrame(() => requestIdleCallback(done)))"


def browser_times(tab) -> dict[str, list[float]]:
    page, tools = tab.page, tab.context.new_cdp_session(tab.page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        tab.wait_for("saved")
        page.evaluate(SETTLED)
        return next(m["value"] for m in tools.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration")

    keys = {
        "open the layers": "Alt+3",
        "go to the last layer": "End",
        "select the next layer": "ArrowUp",
        "reorder a layer": "Alt+ArrowUp",
        "select all, with properties": "Control+a",
        "clear the selection": "Escape",
        "close the layers": "Alt+3",
    }
    times: dict[str, list[float]] = {work: [] for work in keys}
    for _ in range(ROUNDS):
        for work, key in keys.items():
            before = busy()
            page.keyboard.press(key)
            times[work].append((busy() - before) * 1000)
    return times


def server_times(canvas) -> dict[str, list[float]]:
    def thumbnail() -> None:
        canvas.request("GET", f"/api/canvases/{canvas.id}/thumbnail.png").raise_for_status()

    thumbnail()  # It starts a worker.
    works = {
        "thumbnail, new": thumbnail,
        "thumbnail, kept": thumbnail,
        "search": lambda: canvas.call("list_canvases", query="box 99"),
        "duplicate": lambda: canvas.call("duplicate_canvas"),
    }
    times: dict[str, list[float]] = {work: [] for work in works}
    for turn in range(ROUNDS):
        canvas.edit(update("b0", text=f"Round {turn}"))
        canvas.call("list_canvases")  # The read models catch up.
        for work, action in works.items():
            times[work].append(milliseconds(action))
    return times


def measure() -> Iterator[Row]:
    expect.set_options(timeout=60_000)
    with impasto() as server, sync_playwright() as playwright:
        browser, columns = launch(playwright), {}
        for size in SIZES:
            canvas = filled(server.owner.create(), grid(size))
            tab = Tab(browser, canvas)
            times = browser_times(tab)
            tab.context.close()
            columns[f"{size:,} boxes"] = times | server_times(canvas)
        browser.close()
    for work in columns[f"{SIZES[0]:,} boxes"]:
        yield {"work": work, **{size: spread(times[work]) for size, times in columns.items()}}
