"""The client and the server draw the same picture."""

from functools import partial

from PIL import ImageChops
from playwright.sync_api import expect

from tests.support.likeness import REGION, halves, screenshot, unlike_cells
from tests.support.operations import box, connect, data_url, picture, update
from tests.support.server import eventually


def added(element_id, kind, x, y, **fields):
    return {"op": "add", "id": element_id, "kind": kind, "x": x, "y": y, **fields}


ZIGZAG = [[0, 0], [50, 120], [100, 20], [150, 130]]
SAMPLES = [
    box("rectangle", 20, 20, text="A label that wraps", fill="#d0ebff", width=150, height=70),
    box("diamond", 40, 110, shape="diamond", strokeStyle="dashed", rotation=15, fill="#ffe3e3"),
    box("ellipse", 230, 20, shape="ellipse", text="Bold", bold=True, stroke="#e03131", strokeWidth=4),
    box("hexagon", 230, 110, shape="hexagon", fill="#2f9e44", opacity=0.5),
    added("text", "text", 420, 30, text="Free text,\n订单服务 API", fontSize=24, color="#1971c2"),
    added("mono", "text", 420, 120, text="mono → right", fontFamily="mono", width=170, align="right", fill="#fff3bf"),
    box("start", 10, 210, width=40, height=30),
    box("end", 150, 350, width=40, height=30),
    connect("arrow", "start", "end", text="label", startHead="dot", endHead="triangle"),
    added("curve", "arrow", 0, 0, waypoints=[[220, 220], [370, 270], [240, 380]], path="curved", startHead="cross"),
    added(
        "line", "line", 420, 230, points=[[x + 420, y + 230] for x, y in ZIGZAG], strokeStyle="dotted", strokeWidth=5
    ),
    added("freehand", "freehand", 20, 430, points=[[20 + i * 5, 500 + (i % 10 - 5) ** 2 * 2] for i in range(30)]),
    added(
        "image", "image", 230, 440, src=data_url(halves()), width=140, height=110, crop=[0.25, 0, 0.5, 1], rotation=10
    ),
    added("polygon", "line", 420, 430, points=[[x + 420, y + 430] for x, y in ZIGZAG], path="curved", fill="#e5dbff"),
]


def test_the_six_primitive_kinds_look_the_same_in_the_client_its_tiles_and_the_servers_png(open_tab, person):
    person.edit(*SAMPLES)
    tab = open_tab(person)
    expect(tab.page.locator("img.picture")).to_have_js_property("naturalWidth", 200)

    def on_server():
        return picture(person.call("get_canvas_snapshot", region=REGION, maxSize=REGION["width"]))

    drawn, shown = on_server(), screenshot(tab)
    assert drawn.size == shown.size
    assert unlike_cells(drawn, shown) == {}
    assert len(unlike_cells(drawn, ImageChops.offset(shown, 3, 3))) == 9, "a slip of three pixels would be noticed"

    person.edit(*(box(f"crowd{i}", 640, 300) for i in range(601)))
    expect(tab.element("text")).to_have_count(0)
    person.edit(update("rectangle", x=35, y=30))
    drawn = on_server()
    assert eventually(lambda: not unlike_cells(drawn, screenshot(tab)))


def test_a_font_that_loads_late_changes_no_stored_size(open_tab, person):
    person.edit(box("a", text="Authentication service", autoSize=True), added("t", "text", 0, 100, text="Wide WWW"))
    held = []
    tab = open_tab(person, prepare=lambda page: page.route("**/fonts/*", lambda route: held.append(route)))
    tab.press("t", "Enter")
    tab.page.keyboard.type("Wide WWW")
    tab.press("Escape")
    tab.wait_for("saved")
    before, revision = person.elements(), person.revision()
    assert len({(e["width"], e["height"]) for e in before.values() if e["kind"] == "text"}) == 1

    tab.page.wait_for_timeout(3000)
    assert tab.page.evaluate("document.fonts.status") == "loading"
    for route in held:
        route.continue_()
    tab.page.unroute("**/fonts/*")
    tab.page.wait_for_function("() => document.fonts.status === 'loaded'")
    tab.wait_for("saved")
    assert (person.elements(), person.revision()) == (before, revision)


def test_a_large_gesture_shows_what_its_end_leaves(open_tab, person):
    looks = {"width": 12, "height": 8, "radius": 0, "fill": "teal", "strokeWidth": 0}
    crowd = [box(f"b{i}", i % 26 * 18, i // 26 * 12, **looks) for i in range(650)]
    person.edit(*crowd, box("post", 560, 20, width=40, locked=True))
    person.edit(connect("along", "b0", "b649", avoid=False), connect("tether", "b25", "post", avoid=False))
    tab = open_tab(person)
    tab.press("Control+a")
    before = screenshot(tab)
    with tab.holding("Control"):
        tab.press_and_move(tab.at(60, 40), (30, 70))
        assert eventually(lambda: unlike_cells(before, screenshot(tab)))
        during = screenshot(tab)
        tab.page.mouse.up()
    tab.wait_for("saved")
    assert [person.elements()["b649"][axis] for axis in "xy"] == [crowd[649]["x"] + 30, crowd[649]["y"] + 70]
    assert eventually(lambda: not unlike_cells(during, screenshot(tab)))

    def is_like(picture):
        """Roughly, since a picture that is stretched has its lines stretched too."""
        return not unlike_cells(picture.reduce(3), screenshot(tab).reduce(3))

    for handle, by in (("1,1", (-150, -40)), ("rotate", (160, 60))):
        before = screenshot(tab)
        with tab.holding("Control"):
            tab.press_and_move(tab.handle(handle), by)
            during = screenshot(tab)
            tab.page.mouse.up()
        tab.wait_for("saved")
        assert eventually(partial(is_like, during))
        assert not is_like(before)
