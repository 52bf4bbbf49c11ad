"""Properties, layers, pages, boards and export."""

import io
import json

from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support.operations import box, connect, grid


def stored(tab, user, *names):
    """The named fields of each element, from back to front."""
    tab.wait_for("saved")
    return {key: tuple(element.get(name) for name in names) for key, element in user.elements().items()}


def enter(control, text):
    control.fill(text)
    control.press("Enter")


def act(tab, name, action):
    tab.click(f"Actions for {name}")
    tab.page.get_by_role("menuitem", name=action).click()


def test_properties_come_from_the_schema_for_one_element_several_or_the_canvas(open_tab, person):
    person.edit(box("a", text="One"), box("b", 300, strokeWidth=6), connect("c", "a", "b"))
    tab = open_tab(person)
    panel = tab.page.get_by_role("region", name="Properties")

    def field(name):
        return panel.get_by_role("textbox", name=name, exact=True)

    panel.get_by_role("radio", name="Cream").click()
    panel.get_by_role("combobox", name="Size").select_option("Square post")
    enter(field("Height"), "500")
    tab.wait_for("saved")
    assert [person.export()["settings"][name] for name in ("background", "width", "height")] == ["#fdf8ec", 1080, 500]

    tab.page.mouse.click(*tab.centre("a"))
    expect(panel.get_by_role("heading")).to_have_text("Shape")
    for hidden in ("Z", "Page", "Kind", "Min height", "Sides", "Inner radius"):
        expect(field(hidden)).to_have_count(0)
    revision = person.revision()
    enter(field("Width"), "wide")
    expect(tab.page.get_by_text("Width must be a number")).to_be_visible()
    field("Width").fill("999")
    field("Width").press("Escape")
    enter(field("Opacity"), "250")
    expect(field("Opacity")).to_have_value("100%")
    assert person.revision() == revision

    panel.get_by_role("combobox", name="Shape").select_option("Hexagon")
    panel.get_by_role("button", name="Custom fill").click()
    enter(tab.page.get_by_role("textbox", name="Colour code"), "Teal")
    tab.page.get_by_role("dialog").press("Escape")
    expect(field("Corners")).to_have_count(0)
    panel.get_by_role("checkbox", name="Italic").check()
    field("X").press("Shift+ArrowUp")
    # What is typed goes to the element that it was typed for, though a click selects another first.
    field("Content").fill("<b>Two</b>")
    tab.page.mouse.click(*tab.centre("b"))
    expect(field("Stroke width")).to_have_value("6")
    expect(field("Font size")).to_have_count(0)
    found = stored(tab, person, "shape", "fill", "x", "text", "italic")
    assert found["a"] == ("hexagon", "#008080", 10, "<b>Two</b>", True)
    assert found["b"] == (None, "#ffffff", 300, "", None)

    tab.page.keyboard.press("Control+a")
    expect(panel.get_by_role("heading")).to_have_text("3 elements")
    expect(field("Stroke width")).to_have_attribute("placeholder", "Mixed")
    revision = person.revision()
    enter(field("Stroke width"), "3")
    panel.get_by_role("combobox", name="End head").select_option("Dot")
    assert stored(tab, person, "strokeWidth", "endHead") == {"a": (3, None), "b": (3, None), "c": (3, "dot")}
    assert person.revision() == revision + 2


def test_layers_select_rename_hide_lock_and_reorder(open_tab, person):
    boxes = [box(key, 150 * index, text=key.upper()) for index, key in enumerate("abcd")]
    person.edit(*boxes, {"op": "group", "id": "g", "ids": ["b", "c"]})
    tab = open_tab(person)
    keys, rows = tab.page.keyboard, tab.page.get_by_role("treeitem")

    def row(name):
        return tab.page.get_by_role("treeitem", name=name, exact=True)

    keys.press("Alt+3")
    expect(rows).to_have_text(["D", "Group of 2", "A"])
    expect(tab.page.get_by_role("tree")).to_be_focused()
    for key in ("ArrowDown", "Alt+ArrowDown", "F2"):
        keys.press(key)
    keys.type("<i>Named</i>\n")
    for key in ("Home", "ArrowRight"):
        keys.press(key)
    expect(rows).to_have_text(["Group of 2", "C", "B", "<i>Named</i>", "A"])
    assert list(stored(tab, person, "name", "x").items())[1] == ("d", ("<i>Named</i>", 450))

    row("Group of 2").get_by_role("button", name="Hide").click()
    expect(tab.element("b")).to_have_count(0)
    row("Group of 2, hidden").get_by_role("button", name="Show").click()
    row("A").drag_to(row("C"), target_position={"x": 80, "y": 28})
    expect(rows).to_have_text(["Group of 3", "C", "A", "B", "<i>Named</i>"])
    row("A").get_by_role("button", name="Lock").click()
    expect(tab.page.get_by_text("Unlock it to change it.")).to_be_visible()
    found = stored(tab, person, "groups", "locked", "hidden")
    assert (list(found), found["a"], found["b"]) == (list("dbac"), (["g"], True, None), (["g"], None, False))

    row("C").click()
    row("<i>Named</i>").click(modifiers=["Control"])
    expect(tab.page.get_by_role("treeitem", selected=True)).to_have_text(["C", "<i>Named</i>"])


def test_a_long_list_of_layers_holds_only_the_rows_in_sight(open_tab, person):
    person.edit(*grid(500))
    tab = open_tab(person)
    tab.page.get_by_role("tab", name="Layers").click()
    tab.page.get_by_role("tree").press("End")
    expect(tab.page.get_by_role("treeitem", name="Box 0", selected=True)).to_be_in_viewport()
    assert tab.page.get_by_role("treeitem").count() < 50


def test_pages_and_boards_are_arranged_and_exported(open_tab, person):
    person.edit(box("a", fill="red"))
    tab = open_tab(person)
    page = tab.page
    pages, boards = (page.get_by_role("list", name=name).get_by_role("listitem") for name in ("Pages", "Boards"))
    page.get_by_role("tab", name="Pages").click()
    tab.click("Add page")
    expect(tab.element("a")).to_have_count(0)
    act(tab, "Page 2", "Rename")
    expect(page.get_by_role("textbox", name="Page name")).to_be_focused()
    page.keyboard.type("<u>Cover</u>\n")
    act(tab, "<u>Cover</u>", "Move up")
    expect(pages).to_have_text(["<u>Cover</u>", "Page 1"])

    for _ in range(3):
        tab.click("Add board")
    act(tab, "Board 3", "Move up")
    act(tab, "Board 1", "Remove")
    boards.get_by_role("button", name="Board 2 800").click()
    enter(boards.get_by_role("textbox", name="Width"), "300")
    act(tab, "Page 1", "Remove")
    assert stored(tab, person) == {}
    page.get_by_role("listitem").filter(has_text="Removed “Page 1”").get_by_role("button", name="Restore").click()
    assert stored(tab, person) == {"a": ()}
    canvas = person.export()
    assert [one["name"] for one in canvas["pages"]] == ["<u>Cover</u>", "Page 1"]
    assert [(one["name"], one["width"]) for one in canvas["boards"]] == [("Board 3", 800), ("Board 2", 300)]

    tab.click("Menu")
    page.get_by_role("menuitem", name="Export").click()

    def download(file_format, area):
        page.get_by_role("radio", name=file_format).click()
        page.get_by_role("combobox", name="Area").select_option(label=area)
        with page.expect_download() as started:
            tab.click("Download")
        assert started.value.suggested_filename == f"Test.{file_format.lower()}"
        return io.BytesIO(started.value.path().read_bytes())

    assert Image.open(download("PNG", "Board: Board 2")).size == (600, 1200)
    expect(page.get_by_role("img", name="Preview")).to_have_js_property("naturalWidth", 300)
    assert len(PdfReader(download("PDF", "All pages")).pages) >= 2
    assert json.load(download("JSON", "All pages")) == canvas
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Menu")).to_be_focused()
    page.keyboard.press("PageDown")
    expect(tab.element("a")).to_be_visible()
