"""Drawings from Excalidraw, in the editor."""

import json

from playwright.sync_api import expect

from tests.support.likeness import REGION, screenshot, unlike_cells
from tests.support.operations import data_url, picture, png
from tests.support.scenes import edge, element, node, saved, words
from tests.support.server import eventually
from tests.support.stores import check_l7

HEADS = ("triangle", "circle_outline", "diamond_outline", "crowfoot_one_or_many", "bar")


def sampler():
    hatched = {"backgroundColor": "#4dabf7", "fillStyle": "hachure", "strokeWidth": 1}
    first = node("first", "Hand drawn", 20, 20, roundness={"type": 3}, link="https://example.com/", **hatched)
    second = node("second", "Two", 340, 220, "diamond", roundness={"type": 2}, backgroundColor="#ffc9c9", roughness=2)
    loop = [[0, 0], [90, -30], [140, 40], [50, 90], [0, 0]]
    wave = [[step * 6, (step % 10 - 5) ** 2] for step in range(30)]
    return [
        *first,
        *second,
        edge("bent", first[0], second[0], [[265, 70], [460, 70], [460, 210]], elbowed=True, strokeStyle="dashed"),
        edge("said", first[0], second[0], [[140, 130], [200, 240], [335, 270]], roundness={"type": 2}),
        words("said-label", "says", 0, 0, containerId="said", fontFamily=1),
        element("oval", "ellipse", 20, 300, 150, 90, **hatched | {"fillStyle": "cross-hatch"}, angle=0.4),
        element("loop", "line", 30, 470, 140, 120, points=loop, roundness={"type": 2}, backgroundColor="#b2f2bb"),
        element("pen", "freedraw", 210, 540, 174, 25, points=wave, pressures=[], simulatePressure=True, strokeWidth=1),
        words("code", "mono → 订单", 220, 420, fontFamily=8),
        words("plain", "Nunito", 220, 470, fontFamily=6),
        element("photo", "image", 220, 340, 80, 40, fileId="f"),
        *(
            element(head, "arrow", 430, 410 + 38 * row, 140, 0, points=[[0, 0], [140, 0]], endArrowhead=head)
            for row, head in enumerate(HEADS)
        ),
    ]


def test_a_sketch_looks_the_same_in_the_editor_and_on_the_server_and_can_be_pasted(server, open_tab):
    files = {"f": {"id": "f", "mimeType": "image/png", "dataURL": data_url(png())}}
    content = saved(sampler(), files=files)
    canvas = server.owner.on(server.owner.call("import_file", name="sketch", content=content)["canvasId"])
    originals, tab = canvas.elements(), open_tab(canvas)
    expect(tab.page.locator("img.picture")).to_have_js_property("naturalWidth", 40)
    drawn = picture(canvas.call("get_canvas_snapshot", region=REGION, maxSize=REGION["width"]))
    assert eventually(lambda: not unlike_cells(drawn, screenshot(tab)))
    expect(tab.page.get_by_role("link", name="Link: https://example.com/")).to_have_attribute("target", "_blank")

    tab.paste_text('{"type":"excalidraw/clipboard","elements":[{"type":"rectangle","x":"left"}]}')
    expect(tab.page.get_by_text("Nothing was pasted.")).to_be_visible()
    copied = [*sampler(), element("frame", "frame", 0, 0, 600, 600, name="Pasted"), element("odd", "hologram")]
    tab.paste_text(json.dumps({"type": "excalidraw/clipboard", "elements": copied, "files": files}))
    expect(tab.page.get_by_text("hologram")).to_be_visible()
    eventually(lambda: canvas.revision() == 2)
    copies = [each for key, each in canvas.elements().items() if key not in originals]
    assert [each["text"] for each in copies] == [each["text"] for each in originals.values()]
    dx, dy = (copies[0][axis] - originals["first"][axis] for axis in "xy")
    assert (copies[2]["from"], copies[2]["to"]) == (copies[0]["id"], copies[1]["id"])
    assert copies[2]["points"] == [[x + dx, y + dy] for x, y in originals["bent"]["points"]]
    assert [(board["name"], board["x"]) for board in canvas.export()["boards"]] == [("Pasted", dx)]
    check_l7(canvas)
