"""Every action of the editor, and every command in its palette, on seeded canvases of four sizes.

Headless Chromium at 1360 by 820. A cell gives the milliseconds of CPU that the page's main thread spends on the action,
or on one frame of a gesture, and in brackets the time until it is stored and painted. Each is done once.
`SIZES=10,10000` chooses other sizes.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Browser, expect, sync_playwright

from loadtests.harness import Row, figure, impasto, milliseconds
from loadtests.seeded import seeded
from tests.support.browser import Tab, launch
from tests.support.operations import box, update
from tests.support.server import User

SIZES = [int(size) for size in os.environ.get("SIZES", "10,1000,10000,100000").split(",")]
MOST_DOUBLED = 10_000
"""A larger canvas has no room for a copy of itself. To save time it is not restyled, and its resize is dropped."""
FRAMES = 8
MIDDLE = 660, 400

_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
_SETTLED = f"""async () => {{
    await {_FRAME};
    while (document.querySelector(".status").dataset.status !== "saved") await new Promise(on => setTimeout(on, 5));
    await {_FRAME};
}}"""
_OFFERED = "[...document.querySelectorAll('.palette [cmdk-item]')].map(item => item.dataset.value)"
_CHOOSE = f"""async id => {{
    document.querySelector(`.palette [data-value="${{id}}"]`).click();
    await {_FRAME};
}}"""
_TIMED_ABOVE = ("selectAll", "history", "undo", "redo", "page.", "theme.light", "theme.system")
"""Or, of the themes, alike."""
_IN_THE_WAY = ("lock", "hide", "animation.p", "zoom.", "theme.")
"""Of those that would follow them."""

Timings = Iterator[tuple[str, str]]


class Bench(Tab):
    def __init__(self, browser: Browser, canvas: User) -> None:
        self.canvas = canvas
        self.opening = milliseconds(partial(super().__init__, browser, canvas, prepare=self._start_counting))

    def _start_counting(self, page) -> None:
        page.set_default_timeout(120_000)
        self._session = page.context.new_cdp_session(page)
        self._session.send("Performance.enable")

    def busy(self) -> float:
        metrics = self._session.send("Performance.getMetrics")["metrics"]
        return next(1000 * metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    def settle(self) -> None:
        self.page.evaluate(_SETTLED)

    def timed(self, name: str, action: Callable[[], object], times: int = 1) -> tuple[str, str]:
        self.settle()
        before = self.busy()
        taken = milliseconds(lambda: (action(), self.settle()))
        return name, f"{figure((self.busy() - before) / times)} ({figure(taken / times)})"

    def keys(self, name: str, *keys: str) -> tuple[str, str]:
        return self.timed(name, lambda: self.press(*keys), len(keys))

    def frames(self, name: str, step: Callable[[int], object], count: int = FRAMES) -> tuple[str, str]:
        def play() -> None:
            for frame in range(1, count + 1):
                step(frame)
                self.page.evaluate(_FRAME)

        return self.timed(f"{name}, a frame", play, count)

    def gesture(self, name: str, start: tuple[float, float], *, is_kept: bool = True) -> Timings:
        mouse, (x, y) = self.page.mouse, start
        mouse.move(x, y)
        yield self.timed(f"{name}: start", lambda: (mouse.down(), mouse.move(x + 5, y + 5)))
        yield self.frames(
            name, lambda frame: mouse.move(x + 5 + 4 * frame, y + 5 + 3 * frame), FRAMES if is_kept else 1
        )
        if is_kept:
            yield self.timed(f"{name}: end", mouse.up)
        else:
            self.press("Escape")
            mouse.up()

    def undo(self, verb: str = "Undid") -> None:
        self.press("Control+z" if verb == "Undid" else "Control+Shift+z")
        self.page.get_by_text(f"{verb} your edit").wait_for()

    def fill(self, swatch: int) -> None:
        self.page.get_by_role("radiogroup", name="Fill", exact=True).get_by_role("radio").nth(swatch).click()

    def find(self, words: str) -> None:
        self.press("Control+k")
        self.page.keyboard.insert_text(words)
        self.page.locator(".palette [data-value^=element]").first.click()
        self.page.locator(".palette").wait_for(state="detached")

    def leave(self) -> None:
        """Whatever a command has opened, and the selection."""
        self.press("Escape", "Escape")
        self.page.locator(".stage").focus()
        self.press("Escape", "Escape")


def on_one(tab: Bench) -> Timings:
    page, canvas = tab.page, tab.canvas
    yield tab.timed("search", lambda: tab.find("needle"))
    tab.press("Shift+0", "Escape")
    page.mouse.move(*MIDDLE)
    yield tab.frames("pan at 100%", lambda frame: page.mouse.wheel(0, 60 if frame % 2 else -60))
    yield tab.timed("select one", partial(page.mouse.click, *tab.centre("a0")))
    yield from tab.gesture("drag one", tab.centre("a0"))
    yield from tab.gesture("resize one", tab.handle("1,1"))
    yield tab.keys("nudge one", "ArrowRight", "ArrowLeft")
    yield tab.timed("style one", lambda: tab.fill(3))
    yield tab.timed("undo", tab.undo)
    yield tab.timed("redo", lambda: tab.undo("Redid"))
    yield tab.keys("start typing", "Enter")
    yield tab.keys("type a letter", *"words")
    tab.press("Escape")
    yield tab.keys("copy one", "Control+c")
    yield tab.keys("paste one", "Control+v")
    yield tab.keys("duplicate one", "Control+d")
    yield tab.keys("delete one", "Delete")
    yield tab.keys("select the neighbour", "Control+ArrowLeft", "Control+ArrowRight")
    tab.press("Escape", "r")
    yield from tab.gesture("draw a box", MIDDLE)

    def arrive(words: str) -> None:
        canvas.edit(update("a0", text=words))
        expect(tab.element("a0")).to_contain_text(words)

    tab.find("needle")
    yield tab.timed("an agent's edit arrives", lambda: arrive("First"))
    yield tab.keys("open the layers", "Alt+3")
    yield tab.keys("step through the layers", "ArrowDown", "ArrowUp")
    yield tab.timed("an agent's edit arrives, with the layers open", lambda: arrive("Second"))
    page.locator(".stage").focus()
    yield tab.keys("nudge one, with the layers open", "ArrowRight", "ArrowLeft")
    tab.press("Alt+1")
    shown = page.locator(".past-stage :is(.element, canvas)").first
    yield tab.timed("open the history", lambda: (tab.click("History"), shown.wait_for(state="attached")))
    tab.leave()
    yield tab.keys("turn to another page", "PageDown")
    yield tab.keys("turn back", "PageUp")


def commands(tab: Bench) -> Timings:
    """Each on three selected elements."""

    def offer() -> list[str]:
        tab.leave()
        tab.press("n", "Control+Shift+ArrowRight", "Control+Shift+ArrowDown", "Control+k")
        return tab.page.evaluate(_OFFERED)

    tab.page.on("filechooser", lambda _: None)
    tab.find("needle")
    for name in sorted(offer(), key=lambda name: name.startswith(_IN_THE_WAY)):
        if not name.startswith(_TIMED_ABOVE) and name in offer():
            yield tab.timed(f"command {name}", partial(tab.page.evaluate, _CHOOSE, name))
    tab.leave()


def on_all(tab: Bench, size: int) -> Timings:
    page = tab.page
    yield tab.keys("zoom to fit", "Shift+1")
    page.mouse.move(*MIDDLE)
    yield tab.frames("pan from afar", lambda frame: page.mouse.wheel(0, 60 if frame % 2 else -60))
    with tab.holding("Control"):
        yield tab.frames("zoom from afar", lambda frame: page.mouse.wheel(0, -5 if frame <= FRAMES / 2 else 5))
    page.wait_for_timeout(200)
    yield tab.keys("select all", "Control+a")
    yield from tab.gesture("drag all", MIDDLE)
    tab.press("Shift+2")
    tab.settle()
    x, y = tab.handle("0,0")
    if x < 280 or y < 80:  # Under a panel or out of the window, as the least zoom does not show all of it.
        page.mouse.wheel(x - 300, y - 100)
        page.wait_for_timeout(200)
        tab.settle()
    yield from tab.gesture("resize all", tab.handle("0,0"), is_kept=size <= MOST_DOUBLED)
    yield tab.keys("copy all", "Control+c")
    if size <= MOST_DOUBLED:
        yield tab.timed("style all", lambda: tab.fill(4))
        yield tab.timed("undo that", tab.undo)
        yield tab.keys("paste all", "Control+v")
        tab.press("Delete", "Control+a")
        yield tab.keys("duplicate all", "Control+d")
        tab.press("Delete")


def timings(browser: Browser, canvas: User, size: int) -> Timings:
    canvas.edit(update("a0", name="Needle"), {"op": "add_page", "id": "other"}, box("alone", page="other"))
    tab = Bench(browser, canvas)
    with tab.context:
        yield "open", f"{figure(tab.busy())} ({figure(tab.opening)})"
        yield from on_one(tab)
        yield from on_all(tab, size)
        yield from commands(tab)
        tab.press("Control+a")
        yield tab.keys("delete all", "Delete")
    assert not tab.problems, tab.problems


def measure() -> Iterator[Row]:
    expect.set_options(timeout=120_000)
    with impasto() as server, sync_playwright() as playwright, launch(playwright) as browser:
        found = {size: dict(timings(browser, seeded(server.owner, size), size)) for size in SIZES}
    for action in {action: None for cells in found.values() for action in cells}:
        yield {"action": action} | {f"{size:,} elements": cells.get(action, "") for size, cells in found.items()}
