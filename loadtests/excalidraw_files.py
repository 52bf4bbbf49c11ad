"""Our files beside Excalidraw's own loader and pictures, in Chromium. This checks, and times nothing.

An agent adds two labelled nodes and three arrows to each file, two of them bound to one of its own shapes. Excalidraw
then opens the export, and must keep every label and binding. The difference is the mean over the pixels, from 0 to 255,
between our PNG of the original and Excalidraw's, both blurred. Set PAIRS to a folder to have each pair saved there.
The public files are left out unless IMPASTO_CORPUS names their folder.
"""

import base64
import io
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageFilter, ImageStat
from playwright.sync_api import Page

from loadtests.harness import Row, impasto
from loadtests.snapshots import excalidraw
from tests.support.drawings import REAL_DRAWINGS
from tests.support.operations import box, connect
from tests.support.scenes import bakery
from tests.support.server import User

PIXELS = 1200
Elements = dict[str, dict[str, Any]]


def _opened(page: Page, text: str) -> Elements:
    return {each["id"]: each for each in page.evaluate("async text => (await opened(text)).elements", text)}


def _ties(elements: Elements) -> set[tuple[str, ...]]:
    """Each label's words, and each binding that both of its sides know of."""
    ties: set[tuple[str, ...]] = set()
    for key, each in elements.items():
        targets = {name: (each.get(name) or {}).get("elementId") for name in ("startBinding", "endBinding")}
        for name, target in (targets | {"containerId": each.get("containerId")}).items():
            if target in elements and key in (bound["id"] for bound in elements[target]["boundElements"] or ()):
                ties.add((key, name, target))
        if each["type"] == "text":
            ties.add((key, "text", each["originalText"]))
    return ties


def _extended(canvas: User) -> tuple[str, set[tuple[str, ...]]]:
    shapes = [each for each in canvas.elements().values() if each["kind"] in ("shape", "image")]
    own = min(shapes, key=lambda each: each["x"])
    x, y = own["x"] - 400, own["y"]
    ends = {"one": ("first", own["id"]), "two": (own["id"], "second"), "three": ("first", "second")}
    nodes = box("first", x, y - 150, text="First"), box("second", x, y + 150, shape="ellipse", text="Second")
    paths = ("straight", "elbow", "curved")
    canvas.edit(*nodes, *(connect(k, *ends[k], text=k, path=path) for k, path in zip(ends, paths, strict=True)))
    ties = {
        (key, name, end) for key in ends for name, end in zip(("startBinding", "endBinding"), ends[key], strict=True)
    }
    for key, text in ({"first": "First", "second": "Second"} | {key: key for key in ends}).items():
        ties |= {(f"{key}:label", "containerId", key), (f"{key}:label", "text", text)}
    return canvas.download("excalidraw").decode(), ties


def _on_white(png: str) -> Image.Image:
    drawn = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", drawn.size, "white"), drawn).convert("RGB")


def _difference(page: Page, canvas: User, text: str, name: str) -> float:
    url = page.evaluate("([text, pixels]) => pictured(text, pixels)", [text, PIXELS])
    theirs = _on_white(url.partition(",")[2])
    ours = _on_white(canvas.call("get_canvas_snapshot", maxSize=max(theirs.size))["image"]).resize(theirs.size)
    if folder := os.environ.get("PAIRS"):
        pair = Image.new("RGB", (theirs.width * 2 + 8, theirs.height), "red")
        pair.paste(theirs)
        pair.paste(ours, (theirs.width + 8, 0))
        pair.save(Path(folder, f"{name}.png"))
    blurred = [image.convert("L").filter(ImageFilter.GaussianBlur(2)) for image in (ours, theirs)]
    return ImageStat.Stat(ImageChops.difference(*blurred)).mean[0]


def measure() -> Iterator[Row]:
    files = {"bakery": bakery()} | {path.stem: path.read_text() for path in REAL_DRAWINGS}
    differences, count = {}, 0
    with impasto() as server, excalidraw() as page:
        agent = server.agent()
        for name, text in files.items():
            canvas = agent.imported(text, name)
            assert json.loads(canvas.download("excalidraw")) == json.loads(text), name
            differences[name] = _difference(page, canvas, text, name)
            exported, added = _extended(canvas)
            expected = _ties(_opened(page, text)) | added
            assert not (lost := expected - _ties(_opened(page, exported))), (name, lost)
            count += len(expected)
    worst = max(differences, key=lambda name: differences[name])
    yield {
        "files that come back equal": len(files),
        "labels and bindings that Excalidraw keeps": f"{count:,} of {count:,}",
        "mean difference of the pictures": f"{sum(differences.values()) / len(files):.1f}",
        "the most": f"{differences[worst]:.1f} ({worst})",
    }
