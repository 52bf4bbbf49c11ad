"""The client never says "saved" too soon, and never loses an edit."""

import shutil
import signal

from playwright.sync_api import expect

from tests.support.line import Line
from tests.support.operations import box, data_url, png, remove
from tests.support.server import eventually
from tests.support.stores import check_l7


def test_p2_it_says_saved_only_once_the_edit_is_stored(own_server, open_tab):
    server = own_server()
    canvas = server.owner.create()
    canvas.edit(box("a"))
    tab = open_tab(canvas)
    tab.page.clock.install()
    server.child("nats").send_signal(signal.SIGSTOP)
    try:
        tab.drag("a", (50, 0))
        tab.page.wait_for_timeout(500)
        tab.wait_for("saving")
        tab.page.clock.fast_forward(11_000)
        tab.wait_for("offline")
    finally:
        server.child("nats").send_signal(signal.SIGCONT)
    tab.wait_for("saved")
    assert (canvas.elements()["a"]["x"], canvas.revision()) == (50, 3)


def test_p1_an_offline_edit_outlives_a_reload_and_arrives_once(open_tab, person):
    revision = person.edit(box("a", text="Hi"))["revision"]
    line = Line()
    tab = open_tab(person, prepare=line.attach)
    line.cut()
    tab.wait_for("offline")
    tab.drag("a", (0, 40))
    tab.start_typing("a")
    tab.page.keyboard.press("End")
    tab.page.keyboard.type("!")
    tab.page.reload()
    expect(tab.element("a")).to_have_text("Hi!")
    line.is_up = True
    tab.wait_for("saved")
    tab.page.reload()
    tab.wait_for("saved")
    assert (person.elements()["a"]["text"], person.elements()["a"]["y"], person.revision()) == ("Hi!", 40, revision + 2)


def test_the_offline_edits_of_a_closed_tab_are_sent_by_the_one_that_stayed(open_tab, person):
    revision = person.edit(box("a"), box("b", 200))["revision"]
    line = Line()
    tab = open_tab(person, prepare=line.attach)
    line.cut()
    tab.wait_for("offline")
    second = tab.context.new_page()
    line.attach(second)
    second.goto(person.link)
    expect(second.locator(".element")).to_have_count(2)
    second.mouse.click(*tab.centre("a"))
    second.keyboard.press("Delete")
    cached = """name => new Promise(done => indexedDB.open(name).onsuccess = ({ target }) =>
        target.result.transaction("unsaved").objectStore("unsaved").count().onsuccess = (e) => done(e.target.result))"""
    [name] = tab.page.evaluate(
        "navigator.locks.query().then(({ held }) => [...new Set(held.map((lock) => lock.name))])"
    )
    eventually(lambda: second.evaluate(cached, name))
    second.close()
    eventually(lambda: tab.page.evaluate("navigator.locks.query().then(({ held }) => held.length === 1)"))
    tab.drag("b", (0, 40))
    line.is_up = True
    expect(tab.element("a")).to_have_count(0)
    tab.wait_for("saved")
    tab.page.reload()
    tab.wait_for("saved")
    assert ({key: e["y"] for key, e in person.elements().items()}, person.revision()) == ({"b": 40}, revision + 2)


def test_a_canvas_reloads_with_the_server_down_and_every_edit_arrives_once(own_server, open_tab):
    server = own_server()
    canvas = server.owner.create()
    image = {"op": "add", "id": "photo", "kind": "image", "src": data_url(png()), "x": 300, "y": 0}
    revision = canvas.edit(box("a", text="Hi"), image)["revision"]
    tab = open_tab(canvas, service_workers="allow")
    page = tab.page
    kept = "name => caches.open(name).then((cache) => cache.keys()).then((keys) => keys.length)"
    eventually(lambda: page.evaluate(kept, "pictures") and page.evaluate(kept, "fonts"))
    tab.context.new_cdp_session(page).send("Network.clearBrowserCache")

    server.kill()
    tab.wait_for("offline")
    tab.drag("a", (0, 40))
    page.reload()
    tab.wait_for("offline")
    expect(tab.element("photo").locator("img")).to_have_js_property("naturalWidth", 40)
    eventually(lambda: page.evaluate("[...document.fonts].some((face) => face.status === 'loaded')"))
    tab.drag("a", (0, 40))
    server.start()
    tab.wait_for("saved")
    assert (canvas.elements()["a"]["y"], canvas.revision()) == (80, revision + 2)

    shown = tab.centre("a")[1] - tab.centre("photo")[1]
    server.kill()
    page.reload()
    tab.wait_for("offline")
    assert tab.centre("a")[1] - tab.centre("photo")[1] == shown


def test_a_refused_client_is_told_why_and_keeps_its_other_work(open_tab, person):
    person.edit(box("a"), box("b", 300))
    line = Line()
    tab = open_tab(person, prepare=line.attach)
    line.cut()
    tab.drag("a", (0, 40))
    tab.page.get_by_label("Fill").get_by_label("Red").click()
    tab.drag("b", (0, 80))
    tab.start_typing("b")
    tab.page.keyboard.type("Kept")
    line.alter, line.is_up = lambda message: message.replace(b"#ffe3e3", b"#broken"), True

    expect(tab.page.get_by_text("is not a colour")).to_be_visible()
    tab.wait_for("saved")
    tab.page.keyboard.type(" too")
    tab.wait_for("saved")
    assert [(e["y"], e["fill"], e["text"]) for e in person.elements().values()] == [
        (40, "#ffffff", ""),
        (80, "#ffffff", "Kept too"),
    ]
    expect(tab.element("a").locator("path").first).to_have_attribute("fill", "#ffffff")


def test_p4_an_edit_that_raced_a_removal_can_be_restored(open_tab, person, agent):
    agent.edit(box("a"))
    line = Line()
    tab = open_tab(person, prepare=line.attach)
    line.cut()
    tab.drag("a", (0, 40))
    agent.edit(remove("a"))
    line.is_up = True
    tab.click("Restore")
    tab.wait_for("saved")
    assert person.elements()["a"]["y"] == 40


def test_p3_after_a_backup_is_restored_unsaved_edits_come_back_as_field_changes(own_server, open_tab, tmp_path):
    server = own_server()
    canvas = server.owner.create()
    canvas.edit(box("old", text="Old"))

    server.stop()
    shutil.copytree(server.path / "nats", tmp_path / "backup")
    server.start()
    canvas.edit(box("newer", 200, text="Newer"), box("untouched", 400))
    check_l7(canvas)
    line = Line()
    tab = open_tab(canvas, prepare=line.attach)
    line.cut()
    tab.drag("old", (0, 40))
    tab.drag("newer", (0, 80))

    server.stop()
    for store in ("nats", "postgres-18"):
        shutil.rmtree(server.path / store)
    shutil.copytree(tmp_path / "backup", server.path / "nats")
    server.start()
    line.is_up = True
    tab.wait_for("saved")
    assert {key: (e["y"], e["text"]) for key, e in canvas.elements().items()} == {
        "old": (40, "Old"),
        "newer": (80, "Newer"),
    }
    expect(tab.element("untouched")).to_have_count(0)
    check_l7(canvas)
