"""Levels, the audit and bundles in the web client, and a browser that outlives a restore."""

from playwright.sync_api import expect

from tests.browser.test_saving import Line
from tests.support.operations import box, remove
from tests.support.server import User, cli
from tests.support.stores import check_l7


def test_an_owner_changes_a_level_reads_the_audit_and_moves_a_bundle(server, open_tab, tmp_path):
    user = server.user("Lead", role="owner")
    canvas = user.create("Plans")
    made = user.post("/api/tokens", {"name": "<b>Drafter</b>", "kind": "agent"})
    agent = User(server, made["token"]).on(canvas)
    agent.edit(box("a", text="<img src=x onerror=alert(1)>"))
    tab = open_tab(user, url=f"{server.url}/agents#token={user.token}")
    page = tab.page

    tab.click("Change the level of <b>Drafter</b>")
    page.get_by_role("spinbutton", name="confidence score").fill("0.6")
    expect(page.get_by_role("radio", name="Intern")).to_be_checked()
    tab.click("Save")
    expect(page.get_by_role("list", name="Agent tokens")).to_contain_text("Intern (confidence 0.6)")
    assert agent.try_edit(remove("a"))["requiredMaturity"] == "SUPERVISED"

    page.get_by_role("link", name="Calls of").click()
    rows = page.locator("tbody tr[data-open]")
    expect(rows).to_contain_text(["<b>Drafter</b>edit_canvasPlansFORBIDDEN", "edit_canvasPlansDone"])
    rows.last.get_by_role("button").click()
    expect(page.get_by_label("Arguments")).to_contain_text("<img src=x onerror=alert(1)>")
    page.get_by_role("combobox", name="Outcome").select_option("Refused")
    expect(rows).to_have_count(1)
    page.reload()
    expect(rows).to_have_count(1)
    tab.click("Clear filters")
    expect(rows.filter(has_text="set_level")).to_have_count(1)

    page.get_by_role("link", name="Canvases").click()
    tab.click("Actions for Plans")
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Save as a bundle").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    with page.expect_file_chooser() as chooser:
        tab.click("Import")
    chooser.value.set_files(file)
    expect(tab.element("a")).to_be_visible()
    assert canvas.id not in page.url


def test_p3_a_browser_with_newer_edits_rejoins_a_backup_restored_into_an_empty_folder(own_server, open_tab, tmp_path):
    server, file = own_server(), tmp_path / "all.backup"
    canvas = server.owner.create()
    canvas.edit(box("old", text="Old"), box("saved", 200))
    line = Line()
    tab = open_tab(canvas, prepare=line.attach)
    assert cli(server.path, "backup", file).returncode == 0
    backed_up = canvas.elements()

    # In the same run of the server as the backup: edits that it lacks, and then one that no server has.
    canvas.edit(box("newer", 400))
    tab.drag("saved", (0, 60))
    tab.wait_for("saved")
    line.cut()
    tab.drag("old", (0, 40))
    server.stop()

    server.path = tmp_path / "empty"
    assert cli(server.path, "restore", file).returncode == 0
    server.start()
    canvas = server.owner.on(canvas)
    canvas.edit(box("after", 0, 200))
    assert canvas.elements().items() >= backed_up.items()
    line.is_up = True
    tab.wait_for("saved")
    expect(tab.element("after")).to_be_visible()
    expect(tab.element("newer")).to_have_count(0)
    assert {key: element["y"] for key, element in canvas.elements().items()} == {"old": 40, "saved": 0, "after": 200}
    check_l7(canvas)
