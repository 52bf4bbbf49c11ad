"""Features that meet: panels with the keyboard, comments with pages, and imports with an open canvas."""

import json

from playwright.sync_api import expect

from tests.support.operations import box


def test_panels_keep_in_step_with_the_canvas(open_tab, canvas):
    canvas.edit(box("a"), {"op": "add_page", "id": "notes", "name": "Notes"})
    canvas.call("add_comment", text="Later", page="notes", x=0, y=0)
    tab = open_tab(canvas)

    tab.page.mouse.click(*tab.centre("a"))
    tab.page.get_by_label("Fill").get_by_label("Red").click()
    tab.press("ArrowDown")
    tab.wait_for("saved")
    assert (canvas.elements()["a"]["fill"], canvas.elements()["a"]["y"]) == ("#ffe3e3", 1)

    comments = tab.page.get_by_role("tab", name="Comments")
    expect(comments).to_have_text("Comments 1")
    canvas.edit({"op": "remove_page", "id": "notes"})
    expect(comments).to_have_text("Comments")

    shape = {"id": "imported", "type": "rectangle", "x": 0, "y": 0, "width": 50, "height": 50}
    drawing = json.dumps({"type": "excalidraw", "version": 2, "elements": [shape]})
    tab.transfer("drop", [("Plan.excalidraw", "", drawing.encode())])
    tab.click("Import")
    expect(tab.page.get_by_label("Canvas name")).to_have_value("Plan")
    assert list(canvas.elements()) == ["a"]
