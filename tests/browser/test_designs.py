"""Designs in the editor: they look as the server draws them, and a person can make one by hand."""

import io

import pytest
import zxingcpp
from PIL import Image, ImageChops
from playwright.sync_api import expect

from examples.designs import code_card, post, slide
from impasto.client import Client
from tests.support.blocks import BLOCKS, add, drawn, workspace
from tests.support.likeness import halves, unlike_cells
from tests.support.operations import data_url, png
from tests.support.server import eventually

EFFECTS = [
    {"shadowX": 12, "shadowY": 20, "shadowBlur": 24, "shadowColor": "#ff0088"},
    {"flipx": True, "rotatex": 30, "rotatey": 40},
    {"brightness": 130, "contrast": 70, "saturate": 160, "huerotate": 100},
    {"grayscale": 40, "invert": 80, "sepia": 60, "blur": 6},
    {"borderRadius": 60, "zoom": 200, "focalX": 30, "opacity": 60},
]


def shown(tab, size):
    """The design at 100%, once all of it has come."""
    expect(tab.page.locator('[data-waiting="true"], .design-backdrop .drawn:empty')).to_have_count(0)
    tab.page.wait_for_function(
        "() => document.fonts.status === 'loaded' && [...document.images].every(i => i.complete)"
    )
    clip = dict(zip(("x", "y", "width", "height"), (*tab.at(0, 0), *size), strict=True))
    content = tab.page.screenshot(clip=clip, style=".editor > :not(.stage) { display: none }")
    return Image.open(io.BytesIO(content)).convert("RGB")


def sampler(user):
    design = workspace(user, 1600, 1200)
    design.call("set_canvas_background", type="dynamic", dynamic={"style": "lava"}, blur=30, noise=20)
    places = [(20, 20), (500, 20), (760, 20), (20, 240), (1260, 20), (500, 260), (660, 260), (820, 260), (1000, 260)]
    for (block_type, properties), (x, y) in zip(BLOCKS.items(), places, strict=True):
        add(design, block_type, {"x": x, "y": y}, **properties)
    for number, effects in enumerate(EFFECTS):
        place = {"x": 60 + number * 300, "y": 720, "width": 220, "height": 160, "rotation": number * 5}
        add(design, "image", place, src=data_url(halves()), **effects)
    cropped = add(design, "text", {"x": 60, "y": 1000}, text="Cropped and flipped", textSize=80, flipy=True)
    design.call("update_block", id=cropped["id"], crop={"right": 30, "top": 20})
    return design


@pytest.mark.parametrize("example", [post, code_card, slide, None], ids=["post", "code card", "slide", "every type"])
def test_a_design_looks_the_same_in_the_editor_and_in_the_servers_png(open_tab, server, example):
    person = server.user("Designer")
    with Client(server.url, person.token) as client:
        design = person.on(example.build(client).get_workspace().id) if example else sampler(person)
    on_server = drawn(design)
    if example is post:
        assert [code.text for code in zxingcpp.read_barcodes(on_server)] == ["https://example.com/dawn"]
    tab = open_tab(
        design, viewport={"width": on_server.width + 760, "height": on_server.height + 200}, color_scheme="dark"
    )
    tab.page.locator(".zoom .percent").click()

    def is_alike():
        assert unlike_cells(on_server, shown(tab, on_server.size)) == {}
        return True

    eventually(is_alike, 10)
    assert unlike_cells(on_server, ImageChops.offset(on_server, 3, 3)), "a slip of three pixels would be noticed"


def test_a_person_builds_a_design_by_hand_and_takes_what_an_agent_offers(open_tab, server):
    agent = workspace(server.agent(), 1200, 800)
    person = server.owner.on(agent)
    agent.call("export_image", destination="ask", fileName="offer")
    tab = open_tab(person)
    page = tab.page

    def stored(kind):
        tab.wait_for("saved")
        return next(element for element in person.elements().values() if element["kind"] == kind)

    def insert(name):
        tab.click("Insert")
        page.get_by_role("menuitem", name=name, exact=True).click()
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()

    def fill(label, text):
        page.get_by_label(label, exact=True).fill(text)
        tab.press("Enter")

    with page.expect_download() as download:
        tab.click("Download")
    assert (download.value.suggested_filename, Image.open(download.value.path()).size) == ("offer.png", (1200, 800))

    page.get_by_role("combobox", name="Backdrop").select_option("Wallpaper")
    page.get_by_role("radio", name="Peach").click()
    fill("Noise", "12")
    eventually(
        lambda: (
            person.call("get_workspace")["background"]
            == {"type": "image", "wallpaper": "peach", "blur": 0, "noise": 12}
        )
    )

    agent.call("run_command", id="view.toggle-rulers")
    expect(page.locator(".rulers")).to_be_visible()
    tab.drag((10, 400), (tab.at(200, 0)[0] - 10, 0))
    (guide,) = eventually(lambda: person.call("get_workspace")["guides"]["vertical"])
    assert guide == pytest.approx(200, abs=2)

    insert("Code")
    expect(page.get_by_role("textbox", name="Text", exact=True)).to_be_focused()
    page.keyboard.type("\n// one\n// two")
    tab.press("Escape")
    page.get_by_label("Theme").select_option("Dracula")
    code = eventually(lambda: stored("code").get("theme") == "dracula" and stored("code"))
    assert (code["text"].endswith("}\n// one\n// two"), code["height"]) == (True, 194)
    tab.drag(code["id"], (tab.at(guide + 3, 0)[0] - tab.at(code["x"], 0)[0], -170))
    eventually(lambda: stored("code")["x"] == guide)
    page.get_by_text("Effects", exact=True).click()
    page.get_by_role("radio", name="Deep").click()
    fill("Crop left", "10")
    eventually(lambda: (stored("code").get("shadowBlur"), stored("code").get("clip")) == (64, [0, 0, 0, 0.1]))

    insert("Icon")
    tab.click("Icon: FaRocket")
    page.get_by_role("searchbox", name="Search icons").fill("coffee")
    tab.click("FaMugSaucer")
    tab.press("Escape")
    eventually(lambda: stored("icon").get("icon") == "FaMugSaucer")

    insert("Phone")
    with page.expect_file_chooser() as chooser:
        tab.click("Add picture")
    chooser.value.set_files({"name": "screen.png", "mimeType": "image/png", "buffer": png("#00ff00")})
    phone = eventually(lambda: stored("phone").get("src") and stored("phone"))
    assert drawn(person).getpixel((phone["x"] + 160, phone["y"] + 300)) == (0, 255, 0)

    place = {"x": 900, "y": 40, "width": 200, "height": 100}
    image = add(agent, "image", place, src=data_url(halves()), flipx=True)
    seen = drawn(person).getpixel((1080, 90))
    tab.page.mouse.dblclick(*tab.centre(image["id"]))
    tab.drag(tab.handle("0,0.5"), (tab.at(120, 0)[0] - tab.at(0, 0)[0], 0))
    tab.press("Enter")
    eventually(lambda: stored("image").get("crop") == pytest.approx([0, 0, 0.4, 1], abs=0.02))
    assert drawn(person).getpixel((1030, 90)) == seen, "a flipped image keeps the side that was left in view"
