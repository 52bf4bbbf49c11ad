"""A 1600-pixel PNG of labelled boxes, in milliseconds, beside Excalidraw's exportToBlob in a warm Chromium.

Impasto's time is a whole get_canvas_snapshot call over HTTP. Excalidraw's is taken inside its page, so it leaves out
the trip to an agent. One box moves between pictures. The first picture of a drawing finds no label in a cache, and
Impasto's very first also starts a worker.
"""

import math
import random
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from loadtests.harness import HERE, ROUNDS, Ratio, Row, figure, impasto, milliseconds, node, spread
from loadtests.seeded import FILLS, WORDS
from tests.support.browser import launch
from tests.support.operations import box, update
from tests.support.server import User
from tests.support.stores import eventually_projected

PIXELS = 1600
_PAGE = '<!doctype html><script>EXCALIDRAW_ASSET_PATH = "/"</script><script type="module" src="page.js"></script>'


def boxes(count: int) -> list[dict[str, Any]]:
    chance, columns = random.Random(count), math.ceil(math.sqrt(count))
    return [
        box(f"b{number}", number % columns * 200, number // columns * 120)
        | {"width": chance.randint(140, 180), "height": chance.randint(60, 90)}
        | {"text": f"{chance.choice(WORDS)} {number}", "fill": chance.choice(FILLS)}
        for number in range(count)
    ]


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def excalidraw() -> Iterator[Page]:
    """Served from loopback, fonts too. Requests to any other host are blocked."""
    node()
    with tempfile.TemporaryDirectory(prefix="impasto-peer-") as site, sync_playwright() as playwright:
        options = ["--bundle", "--format=esm", "--minify", "--conditions=production", "--log-level=error"]
        bundler = HERE / "node_modules/.bin/esbuild"
        subprocess.run([bundler, HERE / "excalidraw_page.mjs", *options, f"--outfile={site}/page.js"], check=True)
        shutil.copytree(HERE / "node_modules/@excalidraw/excalidraw/dist/prod/fonts", Path(site, "fonts"))
        Path(site, "index.html").write_text(_PAGE)
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=site)) as http:
            threading.Thread(target=http.serve_forever, daemon=True).start()
            url, browser = f"http://127.0.0.1:{http.server_port}/", launch(playwright)
            try:
                page = browser.new_page()
                page.route(lambda asked: not asked.startswith(url), lambda route: route.abort())
                page.goto(url)
                yield page
            finally:
                browser.close()
                http.shutdown()


def _ours(canvas: User, step: int) -> float:
    canvas.edit(update("b1", x=201 + step))

    def look() -> None:
        answer = canvas.call("get_canvas_snapshot", maxSize=PIXELS)
        assert max(answer["width"], answer["height"]) == PIXELS

    return milliseconds(look)


def _theirs(page: Page, step: int) -> float:
    made = page.evaluate("([pixels, x]) => snapshot(pixels, x)", [PIXELS, 201 + step])
    assert abs(made["size"] - PIXELS) <= 1
    return float(made["milliseconds"])


def measure() -> Iterator[Row]:
    with impasto() as server, excalidraw() as page:
        for count in (100, 1000):
            (canvas := server.agent().create()).edit(*boxes(count))
            eventually_projected(server)
            page.evaluate("boxes => load(boxes)", boxes(count))
            first, _, *pairs = [(_ours(canvas, step), _theirs(page, step)) for step in range(2 + 5 * ROUNDS)]
            ours, theirs = zip(*pairs, strict=True)
            ratios = [other / own for own, other in pairs]
            yield {
                "boxes": f"{count:,}",
                "Impasto": spread(ours),
                "Excalidraw": spread(theirs),
                "times as fast": Ratio(f"Snapshot of {count:,} boxes", "Excalidraw's exportToBlob, warm", ratios, 2),
                "first picture by each": " and ".join(map(figure, first)),
            }
