"""Editing by hand."""

import pytest
from playwright.sync_api import expect

from tests.support.drawings import PIPELINE
from tests.support.operations import box, connect, on_outline, png, remove
from tests.support.stores import events


def test_all_six_kinds_can_be_drawn(open_tab, person):
    tab = open_tab(person)
    for tool, start, by in [
        ("Rectangle", (300, 200), (140, 80)),
        ("Ellipse", (700, 200), (120, 90)),
        ("Arrow", (370, 240), (390, 0)),
        ("Line", (300, 400), (200, 40)),
        ("Pen", (300, 500), (150, 60)),
    ]:
        tab.click(tool)
        tab.drag(start, by)
    tab.click("Text")
    tab.page.mouse.click(700, 500)
    tab.page.keyboard.type("Hello 😀")
    tab.page.keyboard.press("Escape")
    with tab.page.expect_file_chooser() as chooser:
        tab.click("Image")
    chooser.value.set_files({"name": "a.png", "mimeType": "image/png", "buffer": png()})
    expect(tab.page.locator("img.picture")).to_have_js_property("naturalWidth", 40)
    tab.wait_for("saved")

    rectangle, ellipse, arrow, line, pen, text, image = person.elements().values()
    assert (rectangle["width"], rectangle["height"], ellipse["shape"]) == (140, 80, "ellipse")
    assert (arrow["from"], arrow["to"]) == (rectangle["id"], ellipse["id"])
    assert on_outline(arrow["points"][0], rectangle)
    assert (line["kind"], line["width"], len(pen["points"]) > 4) == ("line", 200, True)
    assert (text["text"], image["kind"]) == ("Hello 😀", "image")


def test_select_move_resize_remove_pan_and_zoom(open_tab, person):
    person.edit(box("a"), box("b", 300), box("c", 500, 200))
    tab = open_tab(person)
    x, y = tab.centre("a")
    tab.drag((x - 100, y - 60), (520, 120))
    tab.drag("a", (10, 50))
    tab.page.mouse.click(*tab.centre("c"))
    tab.drag(tab.handle("0,0"), (-30, -40))
    tab.wait_for("saved")
    assert [(e["x"], e["y"], e["width"]) for e in person.elements().values()] == [
        (10, 50, 120),
        (310, 50, 120),
        (470, 160, 150),
    ]
    tab.page.keyboard.press("Delete")
    tab.wait_for("saved")
    revision = person.revision()
    assert list(person.elements()) == ["a", "b"]

    x, y = tab.centre("a")
    tab.page.mouse.wheel(40, 70)
    tab.page.wait_for_function("y => document.querySelector('.element').getBoundingClientRect().y < y - 90", arg=y)
    assert tab.centre("a") == (x - 40, y - 70)
    tab.click("Zoom in")
    assert tab.element("a").bounding_box()["width"] == pytest.approx(150)
    tab.page.reload()
    tab.wait_for("saved")
    assert person.revision() == revision


def test_p5_a_drag_is_seen_live_as_presence_and_its_end_is_one_event(server, open_tab, person):
    revision = person.edit(box("a"), box("b", 400), connect("c", "a", "b"))["revision"]
    mover, watcher = open_tab(person), open_tab(server.user("Reviewer", role="viewer").on(person))
    mover.press_and_move(mover.centre("a"), (0, 150))
    expect(watcher.page.locator(".cursor")).to_have_text("Designer")
    expect(watcher.element("a")).to_have_css("transform", "matrix(1, 0, 0, 1, 0, 150)")
    assert watcher.element("c").bounding_box()["height"] > 50
    assert person.revision() == revision
    mover.page.mouse.up()
    mover.wait_for("saved")
    assert person.revision() == revision + 1

    watcher.drag("a", (50, 50))
    expect(watcher.page.locator(".status")).to_have_text("View only")
    expect(watcher.page.get_by_role("button", name="Rectangle")).to_have_count(0)
    assert person.revision() == revision + 1


def test_two_people_type_in_one_label(server, open_tab, person):
    person.edit(box("a", text="-", width=300))
    one, two = open_tab(person), open_tab(server.user().on(person))
    for tab, key in ((one, "Home"), (two, "End")):
        tab.start_typing("a")
        tab.page.keyboard.press(key)
    one.page.keyboard.type("<")
    for first, second in zip("left", "side", strict=True):
        one.page.keyboard.type(first)
        two.page.keyboard.type(second)
    for tab in (one, two):
        expect(tab.page.get_by_role("textbox", name="Text")).to_have_value("<left-side")


def test_a_proposal_has_accept_and_reject(open_tab, person, agent):
    person.edit(box("a", text="<b>Mine</b>"))
    tab = open_tab(person)
    card = tab.page.get_by_role("region", name="Proposal")
    for button, left in (("Reject", 1), ("Accept", 0)):
        assert agent.try_edit(remove("a"))["code"] == "APPROVAL_REQUIRED"
        expect(card).to_contain_text("Agent asks to remove '<b>Mine</b>'")
        tab.click(button)
        expect(card).to_have_count(0)
        expect(tab.element("a")).to_have_count(left)
    assert [event.decision.outcome for event in events(person) if event.decision] == ["rejected", "accepted"]


@pytest.mark.parametrize(
    "text", ["Authentication service", "订单服务 API 网关", "Привет, мир", "fi ffl AV To 1/2 → ok"]
)
def test_the_server_measures_text_as_the_browser_does(open_tab, person, text):
    person.edit({"op": "add", "id": "t", "kind": "text", "text": text})
    tab = open_tab(person)
    tab.page.evaluate("document.fonts.ready")
    drawn = tab.element("t").locator("span").evaluate("span => span.getClientRects()[0].width")
    assert person.elements()["t"]["width"] == pytest.approx(drawn + 1.5, abs=1)


def test_the_home_page_lists_makes_and_imports_canvases(server, open_tab):
    user = server.user()
    tab = open_tab(user, url=f"{server.url}/#token={user.token}")
    tab.click("New canvas")
    tab.wait_for("saved")
    tab.page.get_by_label("Canvas name").fill("<i>Zebra</i> plans")
    tab.page.keyboard.press("Enter")
    tab.wait_for("saved")
    tab.page.get_by_role("link", name="All canvases").click()
    tab.page.get_by_role("searchbox").fill("zebra")
    expect(tab.page.get_by_role("listitem")).to_contain_text(["<i>Zebra</i> plans"])
    with tab.page.expect_file_chooser() as chooser:
        tab.click("Import")
    chooser.value.set_files({"name": "p.excalidraw", "mimeType": "application/json", "buffer": PIPELINE.encode()})
    expect(tab.element("source")).to_have_text("Source files")
    assert user.token not in tab.page.url


def test_a_page_with_no_token_or_a_revoked_one_says_so(server, open_tab, canvas, person):
    stranger = open_tab(person, url=f"{server.url}/c/{canvas.id}")
    expect(stranger.page.get_by_role("heading", name="Open your sign-in link")).to_be_visible()
    tab = open_tab(person)
    canvas.request("DELETE", f"/api/tokens/{person.token_id}")
    expect(tab.page.get_by_role("heading", name="You no longer have access to this canvas")).to_be_visible()
