from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.operations import box, picture, png, update
from tests.support.outside import Outside
from tests.support.pages import Holder, placed
from tests.support.server import eventually


def zoom_of(tab):
    return round((tab.at(1000, 0)[0] - tab.at(0, 0)[0]) / 1000, 2)


def test_a9_the_five_steps_through_webmcp_act_as_an_agent(person, open_tab):
    person.edit(box("note", 300, text="By hand"))
    tab, before = open_tab(person), picture(person.call("get_canvas_snapshot"))
    page = tab.page
    page.mouse.click(*tab.centre("note"))

    assert tab.webmcp("set_ui_lock", locked=True)["locked"]
    expect(page.get_by_role("region", name="Lock")).to_contain_text("Browser agent has locked the canvas")
    seen = tab.webmcp("capture_canvas")
    assert seen["selectedIds"] == ["note"]
    added = tab.webmcp(
        "add_element", expectedRevision=seen["revision"], elementType="shape", **placed(), shapeType="star"
    )
    expect(tab.element(added["element"]["id"])).to_be_visible()
    seen = tab.webmcp("capture_canvas")
    assert (seen["revision"], seen["selectedIds"]) == (added["revision"], [added["element"]["id"]])
    assert tab.webmcp("zoom_canvas", direction="reset")["scale"] == 1
    tab.webmcp("zoom_canvas", direction="out", steps=2)
    assert zoom_of(tab) == 0.8

    asked = tab.webmcp("remove_element", expectedRevision=seen["revision"], elementId="note", reason="It is <b>old</b>")
    assert asked["code"] == "APPROVAL_REQUIRED"
    card = page.get_by_role("region", name="Proposal")
    expect(card).to_contain_text("Browser agent asks to remove 'By hand'.“It is <b>old</b>”")
    tab.click("Reject")
    assert tab.webmcp("get_changes", since=seen["revision"], waitSeconds=20)["proposals"][0]["outcome"] == "rejected"
    assert not tab.webmcp("set_ui_lock", locked=False)["locked"]
    expect(page.get_by_role("region", name="Lock")).to_have_count(0)
    assert picture(person.call("get_canvas_snapshot")).tobytes() != before.tobytes()
    assert person.turns()[0]["actor"]["kind"] == "agent"

    assert tab.webmcp("edit_canvas", operations=[{"op": "remove", "id": "note"}])["code"] == "APPROVAL_REQUIRED"
    assert tab.webmcp("read_canvas", canvasId=person.create().id)["code"] == "FORBIDDEN"
    tools = {
        tool["name"]: tool
        for tool in page.evaluate(
            "async () => (await document.modelContext.getTools()).map(({name, annotations}) => ({name, annotations}))"
        )
    }
    assert not any("proposal" in name for name in tools)
    assert (
        tools["capture_canvas"]["annotations"].items() >= {"readOnlyHint": True, "untrustedContentHint": True}.items()
    )


def test_p1_the_lock_stops_new_edits_only_and_a_plan_is_previewed(person, agent, open_tab):
    person.edit({"op": "configure", "width": 595, "height": 842}, box("a", 60, 60), box("b", 300, 400))
    tab = open_tab(person)
    page, lock = tab.page, tab.page.get_by_role("region", name="Lock")
    tab.press_and_move(tab.centre("a"), (0, 70))
    holder = Holder(agent, turnLabel="Tidying")
    expect(lock).to_contain_text("Agent has locked the canvas: Tidying")
    page.mouse.up()
    moved = eventually(lambda: person.elements()["a"]["y"] > 100 and person.revision())

    tab.drag("b", (50, 50))
    tab.press("Delete", "Enter", "r")
    tab.drag(tab.at(100, 600), (80, 80))
    expect(page.get_by_text("Unlock it to edit")).to_be_visible()
    page.reload()
    tab.wait_for("saved")
    expect(lock).to_be_visible()
    assert person.revision() == moved

    holder.propose("generate_layout", layoutDescription="Even tiles", layoutStyle="grid", elementCount=4)
    expect(page.locator(".proposed .element")).to_have_count(4)
    assert person.revision() == moved
    tab.click("Accept")
    expect(page.locator(".world > .element .empty-slot")).to_have_count(2)
    holder.propose("remove_element", elementId="a")
    person.edit(update("a", text="Keep"))
    tab.click("Dismiss")
    eventually(
        lambda: [p["outcome"] for p in agent.call("get_changes", since=moved)["proposals"]] == ["accepted", "stale"]
    )

    page.get_by_role("button", name="People here").click()
    tab.click("Follow Agent")
    holder.write("add_page")
    added = holder.add()
    agent.call("zoom_canvas", direction="in", steps=5)
    expect(tab.element(added)).to_be_visible()
    eventually(lambda: zoom_of(tab) == 1.5)
    assert page.locator(".their-selection").get_attribute("d")
    tab.click("Unlock")
    expect(lock).to_have_count(0)
    assert holder.refusal("add_page") == "UI_NOT_LOCKED"


def test_p1_work_under_way_in_a_panel_outlasts_the_lock(person, agent, open_tab):
    person.edit({"op": "add", "id": "block", "kind": "html", "x": 0, "y": 0, "html": "<p>Old</p>"})
    tab = open_tab(person)
    page, lock = tab.page, tab.page.locator(".lock-notice")

    @contextmanager
    def locked():
        Holder(agent)
        expect(lock).to_be_attached()
        yield
        agent.call("set_ui_lock", locked=False)
        expect(lock).to_have_count(0)

    name = page.get_by_role("textbox", name="Canvas name")
    name.fill("Half")
    with locked():
        page.keyboard.type(" typed\n")
        eventually(lambda: person.export()["settings"]["name"] == "Half typed")
        before = person.revision()
        name.press_sequentially("Late")
        expect(name).to_have_value("Half typed")
        page.get_by_role("combobox", name="Size").select_option("A4")
        tab.transfer("drop", [("late.png", "image/png", png())])
        name.blur()
        tab.command("HTML block")

    tab.click("Custom background")
    shades = page.get_by_role("slider", name="Color").bounding_box()
    tab.press_and_move((shades["x"] + 20, shades["y"] + 20), (40, 40))
    with locked():
        page.mouse.up()
        eventually(lambda: person.export()["settings"]["background"] != "#ffffff")
    tab.press("Escape")

    uploads = []
    page.route("**/files?*", lambda route: uploads.append(route))
    tab.transfer("drop", [("early.png", "image/png", png())], at=(900, 650))
    with locked():
        eventually(lambda: page.wait_for_timeout(10) or uploads)[0].continue_()
        eventually(lambda: [element["kind"] for element in person.elements().values()] == ["html", "image"])
    assert person.revision() == before + 2

    page.mouse.click(*tab.centre("block"))
    tab.click("Edit code")
    page.get_by_role("checkbox", name="Apply while typing").uncheck()
    page.get_by_role("textbox", name="HTML source").fill("<p>New</p>")
    with locked():
        tab.click("Done")
        eventually(lambda: person.elements()["block"]["html"] == "<p>New</p>")


def test_a_person_sets_up_a_page_saves_a_template_and_fills_slots(own_server, open_tab, tmp_path):
    with Outside(tmp_path) as outside:
        server = own_server(environment=outside.environment)
        person = server.owner.create()
        tab = open_tab(person)
        page = tab.page
        page.get_by_role("combobox", name="Size").select_option("A4")
        for name in ("Show margins", "Show grid", "Flipbook"):
            page.get_by_role("checkbox", name=name).check()
        page.get_by_role("textbox", name="Bleed").fill("9")
        tab.press("Enter")
        expect(page.locator("[data-aid]")).to_have_count(4)
        page.get_by_role("checkbox", name="Flipbook").uncheck()

        tab.command("Templates")
        tab.click("Feature stack , 3 slots")
        expect(page.locator(".empty-slot")).to_have_count(3)
        page.get_by_role("textbox", name="Save this board's layout as").fill("Mine")
        tab.click("Save")
        expect(page.get_by_role("button", name="Mine , 3 slots")).to_be_visible()

        server.agent().on(person).call("search_internet_images", query="fields")
        expect(page.get_by_role("link", name="“A red <b>field</b>” by Test Archive, CC BY-SA 4.0")).to_be_visible()
        expect(page.locator(".found-images img").first).to_have_js_property("naturalWidth", 300)
        tab.click("Place A red <b>field</b>")
        expect(page.locator(".empty-slot")).to_have_count(2)
        page.get_by_text("Support", exact=True).click(force=True)
        tab.click("Fill with text")
        page.keyboard.type("Typed")
        tab.press("Escape")
        page.get_by_text("Footer", exact=True).click(force=True)
        with page.expect_file_chooser() as chooser:
            tab.click("Fill with image")
        chooser.value.set_files({"name": "a.png", "mimeType": "image/png", "buffer": png()})
        expect(page.locator(".empty-slot")).to_have_count(0)
        tab.wait_for("saved")
    items = person.call("capture_canvas")["items"]
    assert [item["layoutSlot"]["role"] for item in items] == ["image", "text", "image"]
    assert items[1]["text"]["preview"].endswith("Typed")
    assert picture(person.call("get_canvas_snapshot")).getpixel((300, 200)) == (255, 0, 0)
