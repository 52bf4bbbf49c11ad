"""Tables, math and diagrams in the editor."""

import re

from playwright.sync_api import expect

from tests.support.figures import svg_words
from tests.support.operations import update


def insert(tab, label):
    tab.click("Insert")
    tab.page.get_by_role("menuitem", name=label).click()


def only(user, kind):
    (element,) = (element for element in user.elements().values() if element["kind"] == kind)
    return element


def test_two_people_fill_in_one_table(canvas, person, open_tab):
    one, other = open_tab(canvas), open_tab(person)
    insert(one, "Table")
    expect(one.page.get_by_role("textbox", name="Cell A1")).to_be_focused()
    for text in ("Part", "Count", "Note", "Bolt"):
        one.page.keyboard.type(text)
        one.page.keyboard.press("Tab")
    expect(other.page.get_by_role("cell", name="Bolt")).to_be_visible()

    cell = other.page.get_by_role("cell").nth(7).bounding_box()
    other.page.mouse.dblclick(cell["x"] + 20, cell["y"] + 10)
    expect(other.page.get_by_role("textbox", name="Cell B3")).to_be_focused()
    other.page.keyboard.type("1")
    one.click("Add row above")
    one.page.keyboard.type("2")
    expect(other.page.get_by_role("textbox", name="Cell B4")).to_be_focused()
    other.page.keyboard.type("2")
    one.page.get_by_role("cell", name="Note").click()
    one.click("Remove column")
    expect(one.page.get_by_role("cell", name="12")).to_be_visible()
    for tab in (one, other):
        tab.wait_for("saved")
    assert only(canvas, "table")["rows"] == [["Part", "Count"], ["", "2"], ["Bolt", ""], ["", "12"]]

    one.page.get_by_role("cell", name="12").click()
    one.click("Remove row")
    other.click("Restore")
    expect(one.page.get_by_role("cell", name="12")).to_be_visible()

    one.page.get_by_role("cell", name="12").click()
    long = "A note that is long enough to wrap in the widest column that a table makes by itself"
    one.page.get_by_role("textbox", name="Cell B4").evaluate(
        """(input, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", text);
          input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
        }""",
        f'3\t{long}\r\n4\t"two\nlines"\r\n',
    )
    one.page.keyboard.press("Escape")
    one.wait_for("saved")
    table = only(canvas, "table")
    assert table["rows"][3:] == [["", "3", long], ["", "4", "two\nlines"]]
    expect(one.page.get_by_role("table")).to_have_css("width", f"{table['width']}px")
    expect(one.page.get_by_role("table")).to_have_css("height", f"{table['height']}px")


def test_math_and_diagrams_are_edited_as_source(canvas, agent, open_tab):
    tab = open_tab(canvas)
    insert(tab, "Math")
    source = tab.page.get_by_role("textbox", name="Text")
    expect(source).to_be_focused()
    tab.wait_for("saved")
    example = only(canvas, "math")
    tab.page.keyboard.insert_text("a +\n\\frac{1}{2")
    panel = tab.page.get_by_role("group", name="LaTeX source")
    expect(panel.get_by_role("status")).to_contain_text("line 2: { is never closed")
    expect(panel.locator('[data-faulty="true"]')).to_have_attribute("data-line", "2")
    tab.page.keyboard.type("}")
    expect(panel.get_by_role("status")).to_be_empty()
    tab.click("Done")
    expect(tab.element(example["id"])).not_to_have_css("height", f"{example['height']}px")
    tab.wait_for("saved")
    typed = only(canvas, "math")
    agent.edit({"op": "add", "id": "same", "kind": "math", "text": typed["text"], "near": typed["id"]})
    assert [agent.elements()["same"][side] for side in ("width", "height")] == [typed["width"], typed["height"]]
    canvas.edit(update("same", hidden=True), update(typed["id"], x=0, y=0))

    insert(tab, "Diagram")
    expect(source).to_be_focused()
    expect(tab.page.locator('[data-kind="diagram"] img')).to_be_visible()
    tab.page.keyboard.insert_text("\n  Client=>Cache")
    expect(tab.page.get_by_role("group", name="Mermaid source")).to_contain_text("line 4")
    tab.page.keyboard.press("Escape")
    tab.wait_for("saved")
    broken = only(canvas, "diagram")
    expect(tab.element(broken["id"])).to_contain_text("Mermaid, line 4")
    assert "Mermaid, line 4" in svg_words(canvas)

    tab.start_typing(broken["id"])
    source.fill(broken["text"].replace("=>Cache", "->>Cache: Look up"))
    tab.click("Done")
    expect(tab.element(broken["id"])).not_to_have_css("width", f"{broken['width']}px")
    expect(tab.element(broken["id"]).get_by_role("img")).to_have_attribute("src", re.compile("Look%20up"))
    tab.wait_for("saved")

    revision = canvas.revision()
    tab.page.route("**/figures*", lambda route: route.abort())
    tab.page.reload()
    expect(tab.element(broken["id"]).get_by_role("img")).to_have_attribute("src", re.compile("Look%20up"))
    tab.start_typing(broken["id"])
    tab.click("Done")
    tab.wait_for("saved")
    assert canvas.revision() == revision

    tab.page.unroute("**/figures*")
    tab.start_typing(broken["id"])
    source.fill("flowchart LR\n  Draft --> Review")
    tab.click("Turn into shapes")
    expect(tab.element("Review")).to_be_visible()
    expect(tab.element(broken["id"])).to_have_count(0)
