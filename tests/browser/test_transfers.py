"""The clipboard, drops and images."""

import json

from playwright.sync_api import expect

from tests.support.likeness import halves
from tests.support.operations import box, connect, data_url, picture, png
from tests.support.server import eventually


def test_a_dropped_image_can_be_cropped_and_is_the_same_bytes_after_a_restart(own_server, open_tab):
    server = own_server()
    canvas = server.owner.create()
    tab = open_tab(canvas)
    tab.transfer("drop", [("halves.png", "image/png", halves())])
    expect(tab.page.locator("img.picture")).to_have_js_property("naturalWidth", 200)
    tab.page.mouse.dblclick(600, 400)
    tab.drag(tab.handle("0,0.5"), (120, 0))
    tab.press("Enter")
    tab.wait_for("saved")
    before = canvas.call("get_canvas_snapshot")

    server.restart()
    (image,) = canvas.elements().values()
    assert (image["width"], image["height"], image["crop"]) == (80, 100, [0.6, 0, 0.4, 1])
    assert canvas.request("GET", f"/api/canvases/{canvas.id}/files/{image['src']}").content == halves()
    assert canvas.call("get_canvas_snapshot")["image"] == before["image"]
    colors = {color for _, color in picture(before).getcolors(10_000)}
    assert (0, 0, 255) in colors
    assert (255, 0, 0) not in colors


def test_a_bad_drop_changes_nothing_and_an_image_added_offline_arrives(open_tab, person):
    tab, revision = open_tab(person), person.revision()
    good = ("good.png", "image/png", png())
    for files, message in [
        ([("notes.png", "image/png", b"not a picture")], "The image cannot be read"),
        ([("huge.png", "image/png", 2**25 + 1)], "at most 32 MiB"),
        ([good, ("report.pdf", "application/pdf", b"%PDF")], "Nothing was added, because of report.pdf"),
    ]:
        tab.transfer("drop", files)
        expect(tab.page.get_by_text(message).first).to_be_attached()
    tab.paste_text('{"type":"impasto/elements","canvasId":"x","elements":[{"kind":"shape","groups":7}]}')
    expect(tab.page.get_by_text("The copied elements are damaged")).to_be_attached()
    assert (person.revision(), tab.page.locator(".element").count()) == (revision, 0)

    tab.context.set_offline(True)
    tab.wait_for("offline")
    tab.transfer("paste", [("cut.png", "image/png", png()[:30])])
    expect(tab.page.get_by_text("cut.png was not added")).to_be_attached()
    tab.transfer("paste", [("halves.png", "image/png", halves())])
    expect(tab.page.locator("img.picture")).to_have_js_property("naturalWidth", 200)
    tab.page.route("**/files?*", lambda route: route.abort())
    tab.context.set_offline(False)
    eventually(person.elements)
    tab.page.reload()
    expect(tab.page.locator("img.picture")).to_have_js_property("naturalWidth", 200)
    tab.wait_for("saving")
    tab.page.unroute("**/files?*")
    tab.wait_for("saved")
    (image,) = person.elements().values()
    assert person.request("GET", f"/api/canvases/{person.id}/files/{image['src']}").content == halves()


def test_elements_arrows_and_images_are_pasted_into_another_canvas(server, open_tab):
    user = server.user()
    source, target = user.create(), user.create()
    image = {"op": "add", "id": "i", "kind": "image", "src": data_url(png()), "x": 300, "y": 0}
    source.edit(box("a", text="Kept"), image, box("left", 0, 300), connect("ai", "a", "i"), connect("al", "a", "left"))
    tab = open_tab(source)
    tab.press("Control+a")
    with tab.holding("Shift"):
        tab.page.mouse.click(*tab.centre("left"))
    tab.press("Control+c")
    tab.page.goto(target.link)
    tab.wait_for("saved")
    tab.press("Control+v")
    expect(tab.page.locator("img.picture")).to_have_js_property("naturalWidth", 40)
    tab.paste_text("\ufeff<b>one</b>\r\ntwo\r\n")
    tab.wait_for("saved")
    a, image, joined, loose, text = target.elements().values()
    assert (a["text"], text["text"]) == ("Kept", "<b>one</b>\ntwo")
    assert (joined["from"], joined["to"], loose["from"], loose.get("to")) == (a["id"], image["id"], a["id"], None)
    assert target.request("GET", f"/api/canvases/{target.id}/files/{image['src']}").content == png()


def test_ten_thousand_pasted_shapes_are_one_event_and_can_be_edited_from_afar(server, open_tab):
    canvas = server.user().create()
    tab, revision = open_tab(canvas), canvas.revision()
    shapes = [{"id": f"{i:05}", "kind": "shape", "x": i % 100 * 160, "y": i // 100 * 100} for i in range(10_000)]
    copied = {"type": "impasto/elements", "canvasId": "elsewhere", "elements": shapes}
    tab.paste_text(json.dumps(copied, separators=(",", ":")))
    tab.press("Escape", "Shift+1")
    expect(tab.page.locator(".tiles")).to_be_attached()
    tab.wait_for("saved")
    assert canvas.revision() == revision + 1
    chosen = list(elements := canvas.elements())[5050]
    assert len(elements) == 10_000

    tab.page.mouse.click(*tab.at(elements[chosen]["x"] + 60, elements[chosen]["y"] + 30))
    tab.press("Delete")
    tab.wait_for("saved")
    assert [change["id"] for change in canvas.call("get_changes", since=revision + 1)["changes"]] == [chosen]
