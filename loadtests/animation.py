"""Frames, playing and animated exports of a 1920 by 1080 page on which every element is animated.

Half of the elements are labelled boxes and half are text. All move, turn, scale and fade, and one in five also changes
colour. A frame is a whole studio_frame call over HTTP, at a time that no earlier call had. The frame rate is that of
the editor in headless Chromium at 1360 by 820, with the timeline open. No peer draws frames without a browser.
"""

import math
import random
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, expect, sync_playwright

from loadtests.harness import ROUNDS, Row, impasto, milliseconds, spread
from tests.support.browser import Tab, launch
from tests.support.operations import box
from tests.support.server import Server, User
from tests.support.studio import animate

SECONDS = 3
EASES = ["power2.out", "sine.inOut", "back.out", "elastic.out", "bounce.out", "none"]

_FRAME_RATE = """seconds => new Promise(done => {
    let [frames, started] = [-1, 0];
    const frame = now => {
        started ||= now;
        frames++;
        now - started < seconds * 1000 ? requestAnimationFrame(frame) : done((frames * 1000) / (now - started));
    };
    requestAnimationFrame(frame);
})"""


def composition(server: Server, count: int, *, resizes: bool = False) -> User:
    canvas, chance = server.owner.create(width=1920, height=1080), random.Random(count)
    columns = math.ceil(math.sqrt(count))
    across, down = 1800 / columns, 980 / columns
    operations = [{"op": "update_page", "id": "page1", "duration": SECONDS}]
    for index in range(count):
        key, x, y = f"e{index}", 60 + index % columns * across, 50 + index // columns * down
        looks = {"text": f"Step {index}", "fontSize": round(down / 4)}
        shape = box(key, x, y, width=across * 0.8, height=down * 0.7, fill="#a5d8ff", **looks)
        text = {"op": "add", "id": key, "kind": "text", "x": x, "y": y, **looks}
        start = {"x": chance.randint(-80, 80), "y": chance.randint(-60, 60), "rotation": chance.randint(-90, 90)}
        start |= {"scale": chance.uniform(0.5, 1.5), "opacity": 0.3} | ({} if index % 5 else {"color": "#e03131"})
        start |= {"width": across * chance.uniform(0.5, 1.2), "height": down} if resizes and not index % 2 else {}
        operations += [
            text if index % 2 else shape,
            animate(key, "from", properties=start, duration=SECONDS, ease=chance.choice(EASES)),
        ]
    canvas.edit(*operations)
    return canvas


def frame_times(canvas: User) -> list[float]:
    canvas.call("studio_frame")
    chance = random.Random(0)
    return [milliseconds(lambda: canvas.call("studio_frame", time=chance.uniform(0, 2))) for _ in range(7 * ROUNDS)]


def frame_rates(browser: Browser, canvas: User) -> list[float]:
    expect.set_options(timeout=60_000)
    tab = Tab(browser, canvas)
    with tab.context:
        tab.click("Animation")
        tab.click("Play")
        tab.page.evaluate(_FRAME_RATE, 0.5)
        return [tab.page.evaluate(_FRAME_RATE, SECONDS) for _ in range(ROUNDS)]


def export_seconds(canvas: User, name: str) -> float:
    return milliseconds(lambda: canvas.download(name, fps=25)) / 1000


def measure() -> Iterator[Row]:
    with impasto() as server:
        pages = {count: composition(server, count) for count in (5, 50, 200)}
        for count, target in ((50, "under 150"), (200, "")):
            times = spread(frame_times(pages[count]))
            yield {"work": f"a 1080p frame of {count} elements, ms", "Impasto": times, "target": target}
        with sync_playwright() as playwright, launch(playwright) as browser:
            for which, page in (("", pages[200]), (", the boxes resizing", composition(server, 200, resizes=True))):
                rates = spread(frame_rates(browser, page))
                yield {"work": f"200 animated elements playing{which}, frames/s", "Impasto": rates, "target": "60"}
        for name in ("webp", "gif", *(["mp4"] if shutil.which("ffmpeg") else [])):
            work = f"{SECONDS} s of 5 elements at 25 frames/s as {name}, s"
            yield {"work": work, "Impasto": f"{export_seconds(pages[5], name):.1f}", "target": ""}
