"""The studio toolset over WebMCP, and the editor's animation timeline."""

import io
import json
import math

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from impasto.canvas.geometry import box_of
from impasto.canvas.values import rgba
from impasto.render.composition import Composition
from tests.support.axe import AXE, SERIOUS_FINDINGS
from tests.support.operations import box, connect
from tests.support.server import eventually
from tests.support.studio import ALL_EASES, TOOLS, animate, headline, scene_of

_CALLS = """async calls => {
    await window.impasto.webmcp.ready;
    const [tools, answers] = [await document.modelContext.getTools(), []];
    for (const [name, input] of calls) {
        const tool = tools.find(each => each.name === name);
        answers.push(await document.modelContext.executeTool(tool, JSON.stringify(input)));
    }
    return answers;
}"""

_SHOWN = """() => Object.fromEntries([...document.querySelectorAll(".element")].map(node => {
    const [{ a, b, e, f }, label] = [new DOMMatrix(node.style.transform), node.querySelector(".label")?.style];
    const [width, height, opacity] = ["width", "height", "opacity"].map(name => parseFloat(node.style[name]));
    const numbers = { x: e, y: f, cos: a, sin: b, width, height, opacity };
    return [node.dataset.id, { numbers, color: label?.color, fontSize: parseFloat(label?.fontSize) }];
}))"""


def run(tab, *calls):
    """Back to back from one script, with no render in between."""
    return [json.loads(answer) for answer in tab.page.evaluate(_CALLS, calls)]


def animations(user):
    return user.export()["animations"]


def test_the_twelve_tools_register_and_an_edit_reaches_the_log_and_the_frame(canvas, person, open_tab):
    canvas.edit({"op": "configure", "width": 1920, "height": 1080}, headline())
    tab = open_tab(person)
    names = tab.page.evaluate(
        "impasto.webmcp.ready.then(() => document.modelContext.getTools()).then(all => all.map(tool => tool.name))"
    )
    assert sorted(name for name in names if name.startswith("studio_")) == TOOLS
    look, before = run(tab, ("studio_look", {}), ("studio_frame", {"time": 0.5}))
    assert (look["elementCount"], look["selection"], look["canWrite"]) == (1, None, True)
    selected, inspected, wrote, after, sought = run(
        tab,
        ("studio_select", {"handle": look["elements"][0]["handle"]}),
        ("studio_inspect", {}),
        ("studio_set_text", {"text": "Shipped it"}),
        ("studio_frame", {"time": 1.5}),
        ("studio_seek", {"time": 2}),
    )
    assert (selected["label"], inspected["text"], inspected["can"]["editText"]) == ("Headline", "Ship it", True)
    assert (wrote["ok"], wrote["text"], wrote["changed"], sought["playhead"]) == (True, "Shipped it", True, 2)
    assert tab.page.url.endswith("?select=headline")
    expect(tab.element("headline")).to_have_text("Shipped it")
    expect(tab.page.get_by_role("slider", name="Playhead")).to_have_attribute("aria-valuenow", "2")
    [change] = canvas.call("get_changes", since=look["revision"])["changes"]
    assert (change["turnId"], change["fields"]["text"]) == (wrote["turnId"], "Shipped it")
    assert canvas.turns()[0]["tool"] == "studio_set_text"
    frames = [Image.open(io.BytesIO(tab.context.request.get(frame["url"]).body())) for frame in (before, after)]
    assert [(frame.format, frame.size) for frame in frames] == [("PNG", (1920, 1080))] * 2
    assert ImageChops.difference(*frames).getbbox()
    [refused] = run(tab, ("studio_set_style", {"styles": {"left": "1px"}}))
    assert (refused["kind"], list(refused["rejected"])) == ("blocked", ["left"])
    expect(tab.page.locator("[data-sonner-toast]")).to_have_count(0)
    tab.page.reload()
    tab.wait_for("saved")
    assert run(tab, ("studio_look", {}))[0]["selection"]["handle"] == "headline"


def test_the_editor_and_the_server_agree_at_sampled_times(canvas, person, open_tab):
    operations = []
    for index, ease in enumerate(ALL_EASES):
        operations += [box(f"e{index}", 0, index * 12, height=10)]
        operations += [animate(f"e{index}", position=0.25, duration=3, ease=ease, properties={"x": 300})]
    keyframes = [{"percentage": 30, "properties": {"y": 90, "color": "teal"}, "ease": "back.in"}]
    turned = {"rotation": 200, "scale": 0.4, "width": 200, "opacity": 0.2, "color": "hsla(10, 90%, 50%, 0.5)"}
    canvas.edit(
        *operations,
        box("a", 500, 0, text="A", shape="ellipse"),
        box("b", 800, 200, text="B", start=0.5, duration=3),
        box("c", 500, 400),
        headline(x=500, y=500, width=300, fontSize=20),
        connect("ab", "a", "b"),
        connect("bc", "b", "c", path="elbow"),
        animate("a", "from", duration=3, properties=turned, keyframes=keyframes),
        animate("a", position=2, duration=2, properties={"x": 500, "y": 300}, ease="sine.inOut"),
        animate("b", "fromTo", duration=4, fromProperties={"x": -80}, properties={"y": 70, "scale": 1.5}),
        animate("bc", "from", position=1, properties={"opacity": 0, "y": 30}),
        animate("headline", "set", position=1, properties={"fontSize": 30}),
        animate("headline", position=1, duration=2, properties={"fontSize": 10, "color": "#0a0"}),
    )
    composition, tab = Composition(scene_of(canvas), None), open_tab(person)
    tab.click("Animation")
    playhead = tab.page.get_by_role("slider", name="Playhead")
    for tenths in range(0, 45, 3):
        expect(playhead).to_have_attribute("aria-valuenow", f"{tenths / 10:g}")
        shown, poses = tab.page.evaluate(_SHOWN), composition.at(tenths / 10)
        assert set(shown) == set(poses), tenths
        for key, pose in poses.items():
            angle, scale = math.radians(pose["rotation"]), pose.get("scale", 1)
            expected = {**box_of(pose)._asdict(), "cos": scale * math.cos(angle), "sin": scale * math.sin(angle)}
            numbers = shown[key]["numbers"]
            assert numbers == pytest.approx(expected | {"opacity": pose.get("opacity", 1)}, abs=0.03), (key, tenths)
            if key in ("a", "headline"):
                assert rgba(shown[key]["color"]) == pytest.approx(rgba(pose["color"]), abs=1), (key, tenths)
                assert shown[key]["fontSize"] == pytest.approx(pose.get("fontSize", 16), abs=0.01)
        for _ in range(3):
            playhead.press("ArrowRight")
    assert canvas.revision() == composition.scene.revision


def test_a_busy_page_plays_on_bitmaps_that_look_like_its_elements_and_can_be_clicked(canvas, person, open_tab):
    boxes = [box(f"b{i}", i % 8 * 150, i // 8 * 110, text=f"Box {i}", fill="#ffc9c9") for i in range(48)]
    boxes[3] |= {"shadowY": 14, "shadowBlur": 8, "shadowColor": "#000"}
    boxes[20] |= {"flipX": True, "x": 430, "y": 160, "width": 400, "height": 250, "fill": "#1971c2"}
    turned = {"rotation": 20, "scale": 0.9, "opacity": 0.7, "x": 15}
    canvas.edit(*boxes, *(animate(one["id"], "set", properties=turned) for one in boxes))
    tab = open_tab(person)
    tab.click("Animation")
    clip = {"x": 280, "y": 70, "width": 740, "height": 420}
    expect(tab.element("b0")).to_have_css("opacity", "0.7")
    still = Image.open(io.BytesIO(tab.page.screenshot(clip=clip)))
    spot = tab.centre("b9")
    tab.click("Play")
    expect(tab.page.locator(".element")).to_have_count(1)  # The flipped one, between two bitmaps.
    playing = Image.open(io.BytesIO(tab.page.screenshot(clip=clip)))
    assert ImageChops.difference(still.reduce(6), playing.reduce(6)).convert("L").getextrema()[1] < 25
    tab.page.mouse.click(*spot)
    [look] = run(tab, ("studio_look", {}))
    assert look["selection"]["handle"] == "b9"
    [sought] = run(tab, ("studio_seek", {"time": 1}))
    assert (look["isPlaying"], sought["isPlaying"]) == (True, False)
    expect(tab.page.locator(".element")).to_have_count(48)


def test_a_person_animates_drags_plays_copies_and_exports(canvas, person, open_tab):
    canvas.edit({"op": "configure", "width": 480, "height": 270}, box("a", 40, 40, text="Title"), box("b", 40, 160))
    tab = open_tab(person, prepare=lambda page: page.add_init_script(path=AXE))
    page = tab.page
    page.mouse.click(*tab.centre("a"))
    tab.click("Animation")
    tab.click("Animate")
    page.get_by_role("menuitem", name="Move").click()
    bar, second = (
        page.get_by_role("slider", name="Title: to x, y"),
        page.locator(".ruler .lane").bounding_box()["width"] / 5,
    )

    def drag(locator, seconds, along=0.5, down=0):
        at = locator.bounding_box()
        tab.drag((at["x"] + at["width"] * along, at["y"] + at["height"] / 2), (seconds * second, down))

    def stored(*names):
        tab.wait_for("saved")
        return [animations(canvas)[0][name] for name in names]

    revision = eventually(lambda: animations(canvas) and canvas.revision())
    drag(bar, 1.5)
    drag(bar, 1, along=0.98)
    assert (stored("position", "duration"), canvas.revision()) == ([1.5, 2], revision + 2)
    bar.dblclick()
    page.get_by_label("At y", exact=True).fill("100")
    tab.press("Enter")
    drag(page.get_by_role("slider", name="Keyframe 1 of Title"), -0.5)
    assert stored("keyframes") == [[{"percentage": 25, "properties": {"x": 100, "y": 100}}]]
    assert page.evaluate(SERIOUS_FINDINGS) == []
    tab.press("Control+z")
    eventually(lambda: animations(canvas)[0]["keyframes"][0]["percentage"] == 50)
    drag(page.get_by_role("slider", name="When Title is on"), 0.5, down=48)
    assert (stored("position"), [canvas.elements()["a"][name] for name in ("start", "track")]) == ([2], [0.5, 1])

    expect(tab.element("a")).to_have_count(0)
    drag(page.get_by_role("slider", name="Playhead"), 4.5)
    expect(tab.element("a")).to_have_css("transform", "matrix(1, 0, 0, 1, 240, 40)")
    with tab.holding("Control"):
        tab.drag("a", (0, 30))
    tab.wait_for("saved")
    assert (canvas.elements()["a"]["x"], canvas.elements()["a"]["y"] > 40) == (40, True)
    tab.click("Loop")
    tab.click("Play")
    expect(page.locator(".clock")).to_have_text("5.00")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    page.locator(".stage").focus()
    tab.press("Control+d", "Control+c", "Control+v")
    eventually(lambda: len({animation["element"] for animation in animations(canvas)}) == 3)
    assert len({json.dumps(one | {"id": 0, "element": 0}, sort_keys=True) for one in animations(canvas)}) == 1
    tab.click("Export the animation")
    page.get_by_role("radio", name="GIF").click()
    with page.expect_download() as download:
        tab.click("Download")
    film = Image.open(download.value.path())
    assert (download.value.suggested_filename, film.size, film.n_frames > 30) == ("Test.gif", (480, 270), True)
