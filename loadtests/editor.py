"""The editor beside Excalidraw's page, in one headless Chromium at 1360 by 820, on a grid of labelled boxes.

Opening runs from navigation to the boxes' first paint, in a new profile with nothing cached. At the first opening
our server has yet to make the canvas's Yjs document. Frames a second stop at 60, so each frame's cost is given too:
the CPU time of all of the browser's processes.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import httpx
from playwright.sync_api import Browser, Page, sync_playwright

from loadtests.harness import ROUNDS, Ratio, Row, excalidraw_server, impasto, spread
from tests.support.browser import launch
from tests.support.operations import box
from tests.support.server import Server

WIDTH, HEIGHT = 1360, 820
SECONDS = 2
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
RATED = {
    "open 10,000 boxes for the first time, ms": "Opening 10,000 elements for the first time",
    "open 10,000 boxes again, ms": "Opening 10,000 elements again, nothing cached",
    "pan 10,000 at 100%, CPU ms a frame": "Panning 10,000 elements at 100%, CPU a frame",
    "pan 10,000 at 10%, CPU ms a frame": "Panning 10,000 elements at 10%, CPU a frame",
}


class Subject(NamedTuple):
    url: str
    is_shown: str
    """An expression that says whether the boxes have been handed to the browser to paint."""
    look_at: str
    """A script that sets the zoom, and puts a point of the page in the middle of the window."""


_EXCALIDRAW = """window.app ??= (() => {
    const node = document.querySelector(".excalidraw");
    let fiber = node?.[Object.keys(node).find(key => key.startsWith("__reactFiber"))];
    while (fiber && !fiber.stateNode?.scene) fiber = fiber.return;
    return fiber?.stateNode;
})()"""

_EXCALIDRAW_LOOK = """([zoom, x, y]) => app.setState({
    zoom: { value: zoom },
    scrollX: innerWidth / 2 / zoom - x,
    scrollY: (innerHeight / 2 - app.state.offsetTop) / zoom - y,
})"""

_IMPASTO_LOOK = """async ([zoom, x, y]) => {
    const [stage, world] = [".stage", ".world"].map(name => document.querySelector(name));
    const wheel = options => stage.dispatchEvent(new WheelEvent("wheel", options));
    const steps = Math.log(new DOMMatrix(world.style.transform).a / zoom) * 100;
    for (let step = 0; step < 40; step++) wheel({ ctrlKey: true, deltaY: steps / 40 });
    await new Promise(requestAnimationFrame);
    const origin = world.getBoundingClientRect();
    wheel({ deltaX: origin.x + x * zoom - innerWidth / 2, deltaY: origin.y + y * zoom - innerHeight / 2 });
}"""

_TIME_WHEN = """() => new Promise(done => {
    const painted = () => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now())));
    const look = () => ((IS_SHOWN) ? painted() : requestAnimationFrame(look));
    look();
})"""

_FRAME_RATE = """([seconds, drags]) => new Promise(done => {
    const at = { clientX: innerWidth / 2, clientY: innerHeight / 2, bubbles: true, cancelable: true };
    const [target, started] = [document.elementFromPoint(at.clientX, at.clientY), performance.now()];
    let [frames, last] = [0, [0, 0]];
    const frame = () => {
        const share = (performance.now() - started) / 1000 / seconds;
        if (share >= 1) return done([frames, share * seconds]);
        const now = [400 * Math.sin(share * 2 * Math.PI), 150 * Math.sin(share * 4 * Math.PI)];
        const moved = { clientX: at.clientX + now[0] / 2, clientY: at.clientY + now[1], pointerId: 1, buttons: 1 };
        target.dispatchEvent(drags
            ? new PointerEvent("pointermove", { ...at, ...moved, pointerType: "mouse" })
            : new WheelEvent("wheel", { ...at, deltaX: now[0] - last[0], deltaY: now[1] - last[1] }));
        [frames, last] = [frames + 1, now];
        requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
})"""
"""One wheel or pointer event a frame, along a figure of eight."""


def places(count: int) -> list[tuple[int, int]]:
    """A square of boxes. One of them has its top left at the origin, in the middle."""
    side = math.ceil(math.sqrt(count))
    return [((i % side - side // 2) * 160, (i // side - side // 2) * 100) for i in range(count)]


def ours(server: Server, count: int) -> Subject:
    canvas = server.owner.create()
    boxes = [box(f"b{i}", x, y, text=f"Box {i}", fill="#d0ebff") for i, (x, y) in enumerate(places(count))]
    for start in range(0, count, 5000):
        canvas.edit(*boxes[start : start + 5000])
    return Subject(canvas.link, 'document.querySelector(".tiles canvas, .element")', _IMPASTO_LOOK)


def theirs(port: int, count: int) -> Subject:
    style = {"type": "rectangle", "width": 120, "height": 60, "backgroundColor": "#d0ebff", "fillStyle": "solid"}
    boxes = [style | {"x": x, "y": y, "label": {"text": f"Box {i}"}} for i, (x, y) in enumerate(places(count))]
    url = f"http://127.0.0.1:{port}"
    httpx.delete(f"{url}/api/elements/clear", trust_env=False).raise_for_status()
    httpx.post(f"{url}/api/elements/batch", json={"elements": boxes}, timeout=120, trust_env=False).raise_for_status()
    return Subject(url, f"({_EXCALIDRAW})?.scene.getNonDeletedElements().length >= {count}", _EXCALIDRAW_LOOK)


@contextmanager
def opened(browser: Browser, subject: Subject) -> Iterator[tuple[Page, float]]:
    """Gives the milliseconds that it took."""
    with browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}, service_workers="block") as context:
        page = context.new_page()
        page.goto(subject.url, wait_until="commit")
        yield page, page.evaluate(_TIME_WHEN.replace("IS_SHOWN", subject.is_shown))


def cpu_ms(browser: Browser) -> float:
    session = browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    return 1000 * sum(process["cpuTime"] for process in processes)


def frames(browser: Browser, page: Page, subject: Subject, zoom: float, drags: bool) -> dict[str, float]:
    page.evaluate(subject.look_at, [zoom, 60, 30])
    page.wait_for_timeout(1000)
    page.mouse.move(WIDTH / 2, HEIGHT / 2)
    if drags:
        page.mouse.down()
        page.wait_for_timeout(500)
    before = cpu_ms(browser)
    count, seconds = page.evaluate(_FRAME_RATE, [SECONDS, drags])
    spent = cpu_ms(browser) - before
    if drags:
        page.mouse.up()
    return {"frames/s": count / seconds, "CPU ms a frame": spent / max(1, count)}


def figures(browser: Browser, subject: Subject, count: int) -> dict[str, float]:
    with opened(browser, subject) as (_, first):
        found = {f"open {count:,} boxes for the first time, ms": first}
    with opened(browser, subject) as (page, again):
        found[f"open {count:,} boxes again, ms"] = again
        for work, zoom, drags in (("pan", 1, False), ("pan", 0.1, False), ("drag one of", 1, True)) * (count > 1000):
            for unit, value in frames(browser, page, subject, zoom, drags).items():
                found[f"{work} {count:,} at {zoom:.0%}, {unit}"] = value
    return found


def measure() -> Iterator[Row]:
    with impasto() as server, excalidraw_server() as (port, _), sync_playwright() as playwright:
        browser = launch(playwright, LOOPBACK_ONLY)
        for count in (1000, 10_000):
            runs = [
                (figures(browser, ours(server, count), count), figures(browser, theirs(port, count), count))
                for _ in range(ROUNDS)
            ]
            for work in runs[0][0]:
                pairs = [(own[work], peer[work]) for own, peer in runs]
                ratios = [own / peer if work.endswith("frames/s") else peer / own for own, peer in pairs]
                yield {
                    "work": work,
                    "Impasto": spread([own for own, _ in pairs]),
                    "Excalidraw": spread([peer for _, peer in pairs]),
                    "times as good": Ratio(RATED[work], "Excalidraw", ratios, 2) if work in RATED else spread(ratios),
                }
