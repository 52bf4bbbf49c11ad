"""People and agents on one canvas: undo, presence, activity and comments."""

import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support.line import Line
from tests.support.operations import box, update
from tests.support.server import eventually


def heights(user):
    return {key: element["y"] for key, element in user.elements().items()}


def told(tab, words):
    expect(tab.page.locator("[data-sonner-toast]").filter(has_text=words)).to_be_visible()


def test_undo_takes_back_own_edits_and_agents_turns_in_order_and_never_another_persons(open_tab, canvas, person, agent):
    canvas.edit(box("a"), box("b", 200), box("c", 400))
    line = Line()
    tab = open_tab(person, prepare=line.attach)
    keys = tab.page.keyboard
    tab.drag("a", (0, 40))
    tab.wait_for("saved")
    agent.edit(box("d", 0, 200), turnLabel="Add a cache")
    canvas.edit(update("b", y=90))
    keys.press("Control+z")
    told(tab, "Undid Agent's turn: Add a cache")

    tab.page.reload()
    tab.wait_for("saved")
    tab.click("Undo")
    told(tab, "Undid your edit: Moved 1 element")
    keys.press("Control+z")
    told(tab, "nothing to undo")
    assert heights(person) == {"a": 0, "b": 90, "c": 0}
    keys.press("Control+Shift+z")
    tab.click("Redo")
    told(tab, "Redid Agent's turn")
    assert heights(person) == {"a": 40, "b": 90, "c": 0, "d": 200}

    # Nothing reaches the server until all of this is done, so only the client can keep the order.
    line.delay()
    tab.drag("c", (0, -40))
    tab.drag("c", (0, -40))
    for chord in ("Control+z", "Control+z", "Control+y"):
        keys.press(chord)
    tab.drag("a", (0, 30))
    line.release()
    tab.wait_for("saved")
    assert heights(person) == {"a": 70, "b": 90, "c": -40, "d": 200}


def test_edits_made_offline_are_undone_and_redone_offline(open_tab, canvas, person):
    canvas.edit(box("a"), box("b", 200), box("c", 400, text="Hi"))
    line = Line()
    tab = open_tab(person, prepare=line.attach)
    keys = tab.page.keyboard
    line.cut()
    tab.wait_for("offline")
    tab.drag("a", (0, 40))
    tab.drag("b", (0, 40))
    tab.start_typing("c")
    keys.press("End")
    keys.insert_text(" you")
    keys.press("Escape")
    keys.press("r")
    tab.drag((600, 600), (60, 40))
    expect(tab.page.locator(".element")).to_have_count(4)
    for _ in range(5):
        keys.press("Control+z")
    told(tab, "Nothing more to undo while offline")
    expect(tab.element("c")).to_have_text("Hi")
    expect(tab.page.locator(".element")).to_have_count(3)

    tab.page.reload()
    tab.wait_for("offline")
    keys.press("Control+y")
    told(tab, "Redid your edit: Moved 1 element")
    revision = canvas.edit(update("b", y=90))["revision"]
    line.is_up = True
    tab.wait_for("saved")
    assert (heights(person), person.revision()) == ({"a": 40, "b": 90, "c": 0}, revision + 1)
    keys.press("Control+y")
    told(tab, "Kept what someone has changed since")
    keys.press("Control+y")
    expect(tab.element("c")).to_have_text("Hi you")
    tab.wait_for("saved")
    assert heights(person)["b"] == 90


def test_two_people_on_one_link_name_themselves_and_see_and_follow_each_other(open_tab, person):
    revision = person.edit(box("a"))["revision"]
    host, guest = open_tab(person), open_tab(person)
    for tab, name in ((host, "<b>Host</b>"), (guest, "Guest")):
        tab.page.get_by_role("button", name="People here").click()
        tab.page.get_by_label("Your name").fill(name)
        tab.page.keyboard.press("Enter")
        tab.page.keyboard.press("Escape")
        tab.wait_for("saved")

    x, y = guest.centre("a")
    host.press_and_move(host.centre("a"), (0, 120))
    expect(guest.page.locator(".cursor")).to_have_text("<b>Host</b>")
    expect(guest.page.locator(".their-selection")).to_have_attribute("d", re.compile("M"))
    eventually(lambda: guest.centre("a") == (x, y + 120))
    assert person.revision() == revision
    host.page.mouse.up()
    expect(guest.page.get_by_role("listitem").filter(has_text="Moved")).to_contain_text("<b>Host</b> (Designer)")

    sketch = guest.page.locator(".sketch")
    for tool, left in (("a", x - 200), ("p", x + 100)):
        host.page.keyboard.press(tool)
        host.press_and_move((left, y - 150), (90, 40))
        eventually(lambda: round(sketch.evaluate("path => path.getBBox().width")) == 90)
        assert round(sketch.evaluate("path => path.getBBox().x")) == round(left)
        host.page.mouse.up()
        expect(sketch).to_have_attribute("d", "")

    guest.page.get_by_role("button", name="People here").click()
    guest.click("Follow <b>Host</b>")
    host.page.mouse.wheel(0, 100)
    eventually(lambda: abs(guest.centre("a")[1] - (y + 20)) < 1)
    expect(guest.page.get_by_text("Following")).to_be_visible()
    guest.page.mouse.move(x, y)
    guest.page.mouse.wheel(0, 50)
    expect(guest.page.get_by_text("Following")).to_have_count(0)


def test_an_agent_shows_and_its_turn_is_listed_highlighted_and_undone(open_tab, server, person, agent):
    person.edit(box("frame"), box("corner", 400, 200))
    tab = open_tab(person)
    viewer = open_tab(server.user("Viewer", role="viewer").on(person))
    tab.page.evaluate(  # The glow is brief, so the page itself notes it.
        """() => new MutationObserver(() => {
             window.lit ||= document.querySelector(".light[d^=M]") && document.querySelector(".agent-tag")?.textContent;
           }).observe(document.body, { subtree: true, childList: true, attributes: true })"""
    )
    turn = agent.edit(box("a", 200, text="Cache"), turnLabel="Add a cache")["turnId"]
    agent.edit(box("b", 400, text="Queue"), turnId=turn)
    assert eventually(lambda: tab.page.evaluate("window.lit")).strip() == "Agent"
    for watching in (tab, viewer):
        expect(watching.page.get_by_role("button", name="People here")).to_have_accessible_name(re.compile("Agent"))
    expect(viewer.page.get_by_text("Add a cache")).to_have_count(0)

    tab.drag("b", (0, 50))
    expect(tab.page.get_by_role("tabpanel")).to_contain_text("Moved")  # Or its row could slide under the pointer.
    row = tab.page.get_by_role("tabpanel").get_by_role("listitem").filter(has_text="Add a cache")
    expect(row).to_contain_text("2 calls")
    row.get_by_role("button", name="Add a cache").click()
    expect(tab.page.locator(".traces .highlight")).to_have_attribute("d", re.compile("^(M[^M]+){2}$"))
    call = row.locator("details").last
    call.locator("summary").click()
    expect(call.locator("summary")).to_have_text(re.compile(r"edit_canvas .* ms"))
    expect(call.get_by_label("Arguments")).to_contain_text('"text": "Queue"')
    expect(call.get_by_label("Result")).to_contain_text(turn)
    row.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("Kept “Queue” (Designer changed it later)")
    assert set(person.elements()) == {"frame", "corner", "b"}


def test_a_person_points_at_something_and_a_waiting_agent_fixes_it(open_tab, server, person, agent):
    revision = agent.edit(box("a", text="Cahce"))["revision"]
    with ThreadPoolExecutor(1) as pool:
        tab, other = open_tab(person), open_tab(server.user("Viewer", role="viewer").on(person))
        waiting = pool.submit(agent.call, "get_changes", since=revision, waitSeconds=60)
        tab.page.keyboard.press("c")
        tab.page.mouse.click(*tab.centre("a"))
        expect(tab.page.get_by_text("Agent is listening")).to_be_visible()
        tab.page.keyboard.type("Fix <i>this</i>\n")
        [heard] = waiting.result(30)["changes"]
    agent.edit(update(heard["fields"]["element"], text="Cache", y=100))
    agent.call("reply_to_comment", id=heard["id"], text="Fixed")

    pin = other.page.get_by_role("button", name="Comment by Designer")
    expect(pin).to_have_attribute("data-letters", "2")
    place, (x, y) = pin.bounding_box(), other.centre("a")
    assert (round(place["x"] - x), round(place["y"] + place["height"] - y)) == (0, 0)
    pin.click()
    expect(other.page.get_by_label("Messages").locator("p")).to_have_text(["Fix <i>this</i>", "Fixed"])
    expect(other.page.get_by_label("Reply")).to_have_count(0)

    tab.page.get_by_role("button", name="Comment by Designer").click()
    tab.page.get_by_label("Reply").fill("Thanks")
    tab.click("Send")
    expect(other.page.get_by_label("Messages")).to_contain_text("Thanks")
    other.page.keyboard.press("Escape")
    tab.click("Resolve")
    expect(pin).to_have_count(0)

    tab.page.keyboard.press("Escape")
    tab.page.keyboard.press("Shift+C")
    tab.page.get_by_role("textbox", name="Comment").fill("By keyboard")
    tab.page.keyboard.press("Enter")
    [point] = eventually(lambda: agent.call("list_comments")["comments"])
    assert (point["text"], "x" in point) == ("By keyboard", True)
