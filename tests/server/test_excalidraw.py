"""Excalidraw files come back as they went in, but for what was edited."""

import json
import math

import pytest
from PIL import ImageStat

from tests.support.drawings import REAL_DRAWINGS, item
from tests.support.operations import box, connect, data_url, on_outline, picture, png, remove, update
from tests.support.scenes import bakery, by_id, differing, edge, element, node, saved, words
from tests.support.stores import check_l7

VERSION = {"version", "versionNonce"}
PINS = [("startBinding", "left", [1.02, 0.5]), ("endBinding", "right", [0.5, -0.05])]


def uploaded(user, content):
    return user.on(user.request("POST", "/api/import", content=content).json()["canvasId"])


def oddities():
    left, right = node("left", "Left", 0, 0, frameId="frame"), node("right", "Right", 400, 200, "diamond", angle=0.3)
    pinned = {name: {"elementId": key, "focus": 0, "gap": 5, "fixedPoint": at} for name, key, at in PINS}
    route = [[245, 50], [520, 50], [520, 195]]
    elements = [
        *left,
        element("frame", "frame", -20, -20, 300, 200, name="Frame"),
        *right,
        edge(
            "elbow", left[0], right[0], route, elbowed=True, fixedSegments=None, endArrowhead="crowfoot_many", **pinned
        ),
        element("gone", "ellipse", isDeleted=True),
        element("spill", "ellipse", 200, 120, frameId="frame"),
        element("sticker", "hologram", text={"odd": True}),
        element("video", "embeddable", 0, 400, link="https://example.com/v"),
        element("photo", "image", 300, 400, 40, 20, fileId="f", scale=[-1, 1]),
        element("pen", "freedraw", 0, 600, 9, 9, points=[[0, 0], [9, 9]], pressures=[0.2, 0.9], simulatePressure=False),
        words("wrapped", "one two\nthree", 400, 600, 90, originalText="one two three", autoResize=False),
        item("old", "rectangle", 900, 100, -100, -50, strokeSharpness="round", boundElementIds=[], seed="x"),
        item("oldest", "text", 900, 200, text="Old", font="36px Virgil"),
    ]
    for place, each in enumerate(elements):
        each["index"] = f"a{place:X}"
    return saved(elements, files={"f": {"id": "f", "mimeType": "image/png", "dataURL": data_url(png())}})


@pytest.mark.parametrize("path", REAL_DRAWINGS, ids=lambda path: path.stem)
def test_a_real_drawing_is_drawn_keeps_its_text_and_comes_back_equal_also_after_an_undo(server, path):
    original = path.read_bytes()
    canvas = uploaded(server.owner, original)
    assert len(picture(canvas.call("get_canvas_snapshot", maxSize=300)).getcolors(90_000)) > 1
    elements = canvas.elements()
    texts = {"".join(each["text"].split()) for each in elements.values()}
    assert all("".join(each["text"].split()) in texts for each in by_id(original).values() if each["type"] == "text")
    assert json.loads(canvas.download("excalidraw")) == json.loads(original)
    turn = canvas.edit(*(update(key, x=each["x"] + 7) for key, each in list(elements.items())[::2]))
    assert list(by_id(canvas.download("excalidraw"))) == list(by_id(original))
    canvas.undo(turn)
    assert json.loads(canvas.download("excalidraw")) == json.loads(original)
    check_l7(canvas)


def test_every_type_is_imported_and_what_cannot_be_drawn_is_named_and_kept(server):
    original = oddities()
    answer = server.owner.call("import_file", name="odd", content=original)
    for named in ("hologram", "embeddable", "1 × an element that its frame would cut off"):
        assert named in " ".join(answer["warnings"])
    canvas = server.owner.on(answer["canvasId"])
    shown = canvas.elements()
    for key, fields in {
        "left": {"text": "Left", "fontFamily": "Excalifont", "roughness": 1},
        "elbow": {"path": "elbow", "endHead": "many", "to": "right", "points": [[245, 50], [520, 50], [520, 195]]},
        "video": {"link": "https://example.com/v"},
        "photo": {"kind": "image", "flipX": True},
        "pen": {"pressures": [0.2, 0.9]},
        "wrapped": {"text": "one two three", "width": 90},
        "old": {"x": 800, "y": 50, "radius": 12.5},
        "oldest": {"fontSize": 36, "fontFamily": "Virgil"},
    }.items():
        assert {name: shown[key].get(name) for name in fields} == fields
    assert canvas.download("excalidraw") == original.encode()

    canvas.edit(
        update("left", y=300),
        update("old", x=810, radius=0),
        update("oldest", fontSize=20),
        box("gone", 1100, 0, text="New"),
        connect("joined", "gone", "old"),
        {"op": "reorder", "ids": ["photo"], "to": "back"},
    )
    after, changed = by_id(content := canvas.download("excalidraw")), differing(original, content)
    assert {key: names - VERSION for key, names in changed.items() if key != "elbow"} == {
        "left": {"y", "frameId"},
        "left-label": {"y"},
        "old": {"x", "strokeSharpness", "boundElements", "boundElementIds"},
        "oldest": {"font", "fontSize", "fontFamily", "width", "height"},
        "photo": {"index"},
    }
    assert (after["old"]["x"], after["old"]["boundElementIds"], after["left"]["version"]) == (910, ["joined"], 8)
    assert after["joined"]["startBinding"]["elementId"] == "gone_", "a deleted element keeps its id"
    assert after["elbow"]["startBinding"]["fixedPoint"][0] == 1
    assert next(iter(after)) == "photo"
    assert (indexes := [each["index"] for each in after.values()]) == sorted(set(indexes))
    check_l7(canvas)


def test_a_file_that_a_program_wrote_opens_and_its_hatching_is_a_tint_from_afar(server):
    hatched = element("wall", "rectangle", 0, 0, 800, 800, backgroundColor="#000000", fillStyle="cross-hatch")
    bend = element("bend", "line", 0, 0, 800, 800, points=[[0, 0], [800, 0], [800, 800]], fillStyle="hachure")
    original = saved([hatched, bend, element("primary", "frame", 0, 0, 800, 800)], files=[], appState=[])
    canvas = uploaded(server.owner, original)
    assert canvas.download("excalidraw") == original.encode()
    region = {"x": 200, "y": 200, "width": 400, "height": 400}
    near, far = (
        ImageStat.Stat(picture(canvas.call("get_canvas_snapshot", region=region, maxSize=side)).convert("L"))
        for side in (400, 80)
    )
    assert far.mean[0] == pytest.approx(near.mean[0], abs=10)
    assert far.stddev[0] < 1 < 50 < near.stddev[0]


def test_after_an_edit_only_what_was_touched_differs_in_a_copy_too(server):
    original = bakery()
    canvas = uploaded(server.owner, original)
    canvas.edit(
        update("mix", fill="#ff0000"),
        update("prove", text=""),
        update("note-van", text="The van leaves at five"),
        update("edge-plan-mix", text="daily", endHead="hollowDot"),
        update("edge-order-plan", to="stock"),
        update("deliver", y=600),
        remove("bake"),
        {"op": "configure", "background": "#eeeeee"},
    )
    content = canvas.download("excalidraw")
    assert {key: names - VERSION for key, names in differing(original, content).items()} == {
        "mix": {"backgroundColor"},
        "prove-label": {"isDeleted"},
        "note-van": {"text", "originalText", "width"},
        "edge-plan-mix": {"endArrowhead", "boundElements"},
        "edge-order-plan": {"x", "y", "width", "height", "points", "endBinding"},
        **{key: {"boundElements"} for key in ("prove", "plan", "stock")},
        **{key: {"y"} for key in ("deliver", "deliver-label")},
        "edge-pack-deliver": {"x", "y", "width", "height", "points"},
        **{key: {"isDeleted"} for key in ("bake", "bake-label")},
        "edge-prove-bake": {"endBinding"},
        "edge-bake-cool": {"startBinding"},
    }
    shown, ids = canvas.elements(), list(by_id(content))
    assert on_outline(shown["edge-pack-deliver"]["points"][-1], shown["deliver"])
    assert ids[ids.index("edge-plan-mix") + 1] == "edge-plan-mix:label"
    assert json.loads(content)["shopNotes"] == {"kept": [1, 2.5, None]}
    assert json.loads(content)["appState"] == {"viewBackgroundColor": "#eeeeee"}
    copy = canvas.on(canvas.call("duplicate_canvas")["canvasId"])
    assert by_id(copy.download("excalidraw")).keys() == by_id(content).keys()
    assert by_id(copy.download("excalidraw"))["title"] == by_id(original)["title"]
    viewer = server.user(role="viewer", canvasId=canvas.id).on(canvas)
    assert b'"Bake"' not in viewer.download("excalidraw"), "rule A9"


def test_a_canvas_made_here_exports_labels_in_place_and_other_kinds_as_images(canvas):
    canvas.edit(
        box("turned", width=400, height=200, rotation=90, text="Corner", align="left", verticalAlign="top"),
        box("star", 600, shape="star", text="Star"),
        {"op": "add", "id": "qr", "kind": "qr", "text": "hello", "x": 900, "y": 0},
        connect("scan", "star", "qr"),
    )
    content = canvas.download("excalidraw")
    items = by_id(content)
    label = items["turned:label"]
    centre = label["x"] + label["width"] / 2, label["y"] + label["height"] / 2
    assert centre == pytest.approx((288 - label["height"] / 2, -88 + label["width"] / 2), abs=0.01)
    assert label["angle"] == pytest.approx(math.pi / 2)
    assert (items["star:outline"]["type"], items["star:label"]["containerId"]) == ("line", "star")
    assert json.loads(content)["files"][items["qr"]["fileId"]]["mimeType"] == "image/svg+xml"
    assert [items["scan"][end]["elementId"] for end in ("startBinding", "endBinding")] == ["star", "qr"]


def test_what_lies_off_a_design_with_a_bleed_is_exported(canvas):
    photo = {"op": "add", "id": "off", "kind": "image", "src": data_url(png()), "x": 2000, "y": 0}
    canvas.edit({"op": "configure", "width": 400, "height": 300, "bleed": 10}, box("on"), photo)
    file = json.loads(canvas.download("excalidraw"))
    assert {"on", "off"} <= {found["id"] for found in file["elements"]}
    assert len(file["files"]) == 1
