"""Selecting, arranging and connecting on the stage, by pointer, keyboard and touch."""

import pytest
from playwright.sync_api import expect

from tests.support.operations import box, connect, grid, on_outline, update


def stored(tab, person, *names):
    """Each element's values of these fields, or with none named its record, once all is saved."""
    tab.wait_for("saved")
    elements = person.elements()
    return {key: tuple(e.get(name) for name in names) for key, e in elements.items()} if names else elements


def test_several_elements_are_moved_resized_and_rotated_with_snapping_and_one_event_each(open_tab, person):
    revision = person.edit(box("a"), box("b", 200, 100), box("c", 400, 300))["revision"]
    tab = open_tab(person)
    tab.page.mouse.click(*tab.centre("a"))
    with tab.holding("Shift"):
        tab.page.mouse.click(*tab.centre("b"))
    tab.drag(tab.handle("1,1"), (-160, 80))
    assert list(stored(tab, person, "x", "y", "width", "height").values())[:2] == [(0, 0, 60, 90), (100, 150, 60, 90)]
    x, y = tab.handle("rotate")
    with tab.holding("Shift"):
        tab.drag((x, y), (150, tab.at(80, 120)[1] - y + 9))
    assert stored(tab, person, "x", "y", "rotation")["a"] == (125, 25, 90)
    assert person.revision() == revision + 2

    person.edit(update("a", x=0, y=0, rotation=0), update("b", x=200, y=0, rotation=0))
    expect(tab.element("b")).to_have_css("transform", "matrix(1, 0, 0, 1, 200, 0)")
    tab.press_and_move(tab.centre("c"), (4, -297))
    expect(tab.page.locator(".guides")).to_have_count(1)
    tab.page.mouse.up()
    assert stored(tab, person, "x", "y")["c"] == (400, 0), "in line with the others, and as far from b as b is from a"
    with tab.holding("Control"):
        tab.drag("c", (4, 3))
    assert stored(tab, person, "x", "y")["c"] == (404, 3)
    tab.press("Shift+G", "Shift+R")
    expect(tab.page.locator(".rulers")).to_contain_text("400")
    tab.drag("c", (-51, 193))
    tab.press_and_move(tab.centre("c"), (50, 50))
    tab.press("Escape")
    tab.page.mouse.up()
    with tab.holding("Alt"):
        tab.drag("c", (0, 100))
    assert list(stored(tab, person, "x", "y").values())[2:] == [(360, 200), (360, 300)]


def test_groups_order_alignment_lock_and_hide(open_tab, person):
    person.edit(box("a"), box("b", 140, 90), box("c", 480, 200), connect("ab", "a", "b"))
    tab = open_tab(person)
    tab.press("Control+a", "Alt+w")
    tab.command("distribute horiz")
    assert list(stored(tab, person, "x", "y").values())[:3] == [(0, 0), (240, 0), (480, 0)]

    tab.press("Escape")
    tab.drag(tab.at(-20, -40), (410, 130))
    tab.press("Control+g", "Escape")
    tab.drag("a", (0, 100))
    tab.page.mouse.dblclick(*tab.centre("b"))
    tab.press("Shift+ArrowDown", "Escape", "Control+d")
    elements = stored(tab, person)
    a, b, ab, a2, b2, ab2 = (e for key, e in elements.items() if key != "c")
    assert (a["y"], b["y"], elements["c"]["y"], a2["y"]) == (100, 110, 0, 120)
    assert (ab2["from"], ab2["to"]) == (a2["id"], b2["id"])
    assert a["groups"] == ab["groups"] != a2["groups"] == b2["groups"]
    tab.press("Control+Shift+g", "[")
    assert list(stored(tab, person))[:3] == [a2["id"], b2["id"], ab2["id"]]
    assert not person.elements()[a2["id"]].get("groups")

    def choose(at, name):
        tab.page.mouse.click(*at, button="right")
        tab.page.get_by_role("menu").get_by_text(name).click()
        expect(tab.page.get_by_role("menu")).to_have_count(0)

    choose(tab.centre("c"), "Lock")
    expect(tab.page.locator(".announcer")).to_contain_text("locked")
    tab.press("Delete", "ArrowDown")
    tab.drag("c", (0, 40))
    assert stored(tab, person, "y", "locked")["c"] == (0, True)
    choose(tab.centre("c"), "Lock")
    choose(tab.centre("c"), "Hide")
    expect(tab.element("c")).to_have_count(0)
    choose(tab.at(500, 300), "Show all hidden")
    expect(tab.element("c")).to_have_count(1)


def test_arrows_bind_bend_and_take_labels_and_the_eraser_spares_what_it_is_used_on(open_tab, person):
    person.edit(box("a"), box("b", 400), box("c", 400, 200), box("pad", 0, 300, width=300, height=160))
    tab = open_tab(person)
    tab.press("a")
    tab.press_and_move(tab.centre("a"), (400, 0))
    expect(tab.page.locator(".marked.target")).to_have_count(1)
    tab.page.mouse.up()
    tab.page.mouse.dblclick(*tab.at(200, 30))
    tab.page.keyboard.type("calls")
    tab.press("Escape")
    tab.drag(tab.handle("middle 1"), (0, 100))
    *_, arrow = stored(tab, person).values()
    assert (arrow["from"], arrow["to"], arrow["text"], arrow["waypoints"]) == ("a", "b", "calls", [[260, 130]])

    tab.page.mouse.dblclick(*tab.handle("bend 1"))
    (x, y), (port_x, port_y) = tab.handle("to"), tab.at(463, 202)
    tab.drag((x, y), (port_x - x, port_y - y))
    tab.command("elbow")
    elements = stored(tab, person)
    arrow = elements[arrow["id"]]
    assert (arrow["to"], arrow["toAnchor"], arrow.get("waypoints", [])) == ("c", [0.5, 0], [])
    assert all(p[0] == q[0] or p[1] == q[1] for p, q in zip(arrow["points"], arrow["points"][1:], strict=False))
    assert on_outline(arrow["points"][-1], elements["c"])
    tab.press_and_move(tab.centre("c"), (30, 40))
    expect(tab.element(arrow["id"]).locator("path").first).to_have_attribute("d", "M0 0L370 0L370 210")
    tab.page.mouse.up()

    tab.press("p")
    tab.page.get_by_role("radiogroup", name="Pen width").get_by_role("radio", name="Thick").click()
    for x in (60, 120, 240):
        tab.drag(tab.at(x, 340), (10, 80))
    tab.press("e")
    tab.drag(tab.at(30, 380), (130, 0))
    assert list(stored(tab, person, "kind").values())[3:] == [("shape",), ("arrow",), ("freehand",)]
    assert list(person.elements().values())[-1]["strokeWidth"] == 4


def test_a_diagram_can_be_made_by_keyboard_alone_while_offline(open_tab, person):
    tab = open_tab(person)
    tab.context.set_offline(True)
    tab.wait_for("offline")
    for tool, label in (("r", "Client"), ("o", "Server")):
        tab.press(tool, "Enter", "Enter")
        tab.page.keyboard.type(label)
        tab.press("Escape")
    tab.press("Shift+ArrowDown", "ArrowDown", "Alt+Shift+ArrowRight", "Control+ArrowLeft")
    expect(tab.page.locator(".announcer")).to_contain_text("Selected Client")
    tab.press("Shift+.", "Shift+A")
    tab.page.get_by_role("combobox", name="Connect to").fill("serv")
    tab.press("Enter")
    expect(tab.page.locator(".announcer")).to_have_text("Selected arrow, from Client to Server")
    tab.press("t", "Enter")
    tab.page.keyboard.type("A long note")
    tab.press("Escape", "Escape")
    assert tab.page.locator('[data-kind="text"]').bounding_box()["width"] > 90, "sized without the server"
    tab.press("n")
    expect(tab.page.locator(".announcer")).to_contain_text("Selected Client")
    tab.press("?")
    expect(tab.page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Duplicate")

    tab.context.set_offline(False)
    client, server, arrow, note = stored(tab, person).values()
    assert (client["text"], client["rotation"], note["text"]) == ("Client", 15, "A long note")
    assert (server["width"], server["y"] - client["y"]) == (130, 11)
    assert (arrow["from"], arrow["to"]) == (client["id"], server["id"])


def test_a_composition_survives_what_another_types_on_both_sides_of_it(open_tab, person):
    person.edit(box("a", text="[]", width=300))
    tab = open_tab(person)
    tab.start_typing("a")
    tab.press("Home", "ArrowRight")
    ime = tab.context.new_cdp_session(tab.page)
    ime.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
    for text, fill in (("left []", "rgb(1, 1, 1)"), ("left [] right", "rgb(2, 2, 2)")):
        person.edit(update("a", text=text, fill=fill))
        tab.page.wait_for_function("fill => document.body.innerHTML.includes(fill)", arg=fill)
    ime.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    ime.send("Input.insertText", {"text": "你好"})
    tab.page.keyboard.type("!")
    assert stored(tab, person, "text")["a"] == ("left [你好!] right",)


def test_touch_drags_pinches_double_taps_and_holds(open_tab, person):
    person.edit(box("a"))
    tab = open_tab(person, has_touch=True, viewport={"width": 800, "height": 1000})
    screen = tab.context.new_cdp_session(tab.page)

    def touch(*steps):
        for number, fingers in enumerate(steps):
            points = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(fingers)]
            kind = "touchMove" if number else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": 1e9})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": [], "timestamp": 1e9})

    x, y = tab.centre("a")
    touch([(x, y)], [(x, y + 50)], [(x, y + 100)])
    touch([(x, y + 100), (x + 100, y + 100)], [(x - 50, y + 100), (x + 150, y + 100)])
    assert tab.element("a").bounding_box()["width"] == pytest.approx(240)
    assert stored(tab, person, "x", "y", "width")["a"] == (0, 100, 120)
    for _ in range(2):
        touch([tab.centre("a")])
    expect(tab.page.get_by_role("textbox", name="Text", exact=True)).to_be_focused()
    touch([(400, 300)])
    screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y + 100}]})
    expect(tab.page.get_by_role("menuitem", name="Duplicate")).to_be_visible()


def test_moving_one_element_redraws_only_it_and_its_arrows(open_tab, person):
    person.edit(*grid(4), connect("near", "b0", "b1"), connect("far", "b2", "b3"))
    tab = open_tab(person)
    tab.page.evaluate("""() => {
        window.redrawn = new Set();
        new MutationObserver(changes => changes.forEach(c => redrawn.add(c.target.closest(".element")?.dataset.id)))
            .observe(document.querySelector(".world"), { subtree: true, attributes: true, childList: true });
    }""")
    tab.drag("b0", (0, 150))
    tab.wait_for("saved")
    assert tab.page.evaluate("[...redrawn].sort()") == ["b0", "near"]


def test_a_container_takes_its_contents_along_and_each_can_still_move_alone(open_tab, person):
    person.call("add_diagram", source="flowchart LR\n subgraph Box\n a --> b\n end\n b --> c")
    tab = open_tab(person)
    before = stored(tab, person, "y")
    corner = tab.element("Box").bounding_box()
    with tab.holding("Control"):
        tab.drag((corner["x"] + corner["width"] / 2, corner["y"] + 12), (0, 90))
    tab.press("Shift+ArrowDown", "Escape")
    with tab.holding("Control"):
        tab.drag("a", (0, 5))
    after = stored(tab, person, "y")
    assert [after[key][0] - before[key][0] for key in ("Box", "a", "b", "c")] == [100, 105, 100, 0]
