"""Levels, the audit and bundles in the web client, and a browser that outlives a restore."""

import io
import threading

import pytest
from playwright.sync_api import expect

from impasto.archive.backups import Backup
from impasto.canvas.refusal import Refusal
from tests.support.archives import draw_history, exports, fails, in_bucket, spoiled, succeeds
from tests.support.axe import AXE, SERIOUS_FINDINGS
from tests.support.line import Line
from tests.support.operations import box, remove
from tests.support.server import User
from tests.support.stores import check_l7


def test_an_owner_changes_a_level_reads_the_audit_and_moves_a_bundle(server, open_tab, tmp_path):
    user = server.user("Lead", role="owner")
    canvas = user.create("Plans")
    made = user.post("/api/tokens", {"name": "<b>Drafter</b>", "kind": "agent"})
    agent = User(server, made["token"]).on(canvas)
    agent.edit(box("a", text="<img src=x onerror=alert(1)>"))
    tab = open_tab(
        user, url=f"{server.url}/agents#token={user.token}", prepare=lambda page: page.add_init_script(path=AXE)
    )
    page = tab.page

    tab.click("Change level of <b>Drafter</b>")
    page.get_by_role("spinbutton", name="confidence score").fill("0.6")
    expect(page.get_by_role("radio", name="Intern")).to_be_checked()
    assert page.evaluate(SERIOUS_FINDINGS) == []
    tab.click("Save")
    expect(page.get_by_role("list", name="Agent tokens")).to_contain_text("Intern (confidence 0.6)")
    assert page.evaluate(SERIOUS_FINDINGS) == []
    assert agent.try_edit(remove("a"))["requiredMaturity"] == "SUPERVISED"

    page.get_by_role("link", name="Calls of").click()
    rows = page.locator("tbody tr[data-open]")
    expect(rows).to_contain_text(["<b>Drafter</b>edit_canvasPlansFORBIDDEN", "edit_canvasPlansDone"])
    rows.last.get_by_role("button").click()
    expect(page.get_by_label("Arguments")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.evaluate(SERIOUS_FINDINGS) == []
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


def test_p3_a_backup_restores_into_an_empty_folder_and_a_browser_with_newer_edits_rejoins(
    own_server, open_tab, tmp_path
):
    server, file = own_server(), tmp_path / "all.backup"
    kept, canvas, busy = draw_history(server), server.owner.create("Open"), server.owner.create("Busy")
    canvas.edit(box("old", text="Old"), box("saved", 200))
    busy.edit(*(box(f"long{n}", n * 200, text="x" * 15_000) for n in range(40)))  # Its append is a blob.
    in_bucket(server, "of-a-later-feature", lambda bucket: bucket.put("key", b"value"))
    viewer, line = server.user(role="viewer").on(kept), Line()
    tab = open_tab(canvas, prepare=line.attach)
    before, turns, written, enough = exports(viewer), kept.turns(), list(busy.elements()), threading.Event()

    def write():
        while not enough.wait(0.05):
            written.extend(busy.edit(box(f"b{len(written)}", 0, 500))["ids"])

    writing = threading.Thread(target=write)
    writing.start()
    try:
        assert "Saved 3 canvases" in succeeds(server.path, "backup", file)
    finally:
        enough.set()
        writing.join()
    assert file.stat().st_mode & 0o077 == 0
    for bad, cause in spoiled(file.read_bytes()):
        with pytest.raises(Refusal, match=cause):
            Backup(io.BytesIO(bad), lambda *_: None)
    (tmp_path / "cut").write_bytes(file.read_bytes()[:-200])
    assert "cut short" in fails(server.path, "restore", tmp_path / "cut", "--replace")
    assert "--replace" in fails(server.path, "restore", file)
    assert list(busy.elements()) == written

    # In the same run of the server as the backup: edits that it lacks, and then one that no server has.
    canvas.edit(box("newer", 400))
    tab.drag("saved", (0, 60))
    tab.wait_for("saved")
    line.cut()
    tab.drag("old", (0, 40))
    server.stop()

    server.path = tmp_path / "empty"
    succeeds(server.path, "restore", file)
    server.start()
    assert (exports(viewer), kept.turns()) == (before, turns)
    assert len(restored := list(busy.elements())) >= 40
    assert restored == written[: len(restored)]
    assert in_bucket(server, "of-a-later-feature", lambda bucket: bucket.get("key")) == b"value"

    canvas.edit(box("after", 0, 200))
    line.is_up = True
    tab.wait_for("saved")
    expect(tab.element("after")).to_be_visible()
    expect(tab.element("newer")).to_have_count(0)
    assert {key: element["y"] for key, element in canvas.elements().items()} == {"old": 40, "saved": 0, "after": 200}
    check_l7(canvas)


def test_a_browsers_copy_of_an_erased_canvas_stays_out_of_a_new_one_with_its_id(server, open_tab):
    agent, where = server.agent(), {"user_id": "owner", "session_id": "erased and used again"}
    canvas = server.owner.on(agent.call("present_markdown", **where, content="Confidential")["canvasId"])
    canvas.edit(box("old", 0, 500))
    tab = open_tab(canvas)
    expect(tab.element("old")).to_be_visible()
    thumbnail = canvas.request("GET", f"/api/canvases/{canvas.id}/thumbnail.png").content
    assert canvas.request("DELETE", f"/api/canvases/{canvas.id}?confirm={canvas.id}").json()["ok"]

    shown = agent.call("present_markdown", **where, content="Public")
    assert (shown["canvasId"], list(canvas.elements())) == (canvas.id, [shown["canvas_id"]])
    assert canvas.request("GET", f"/api/canvases/{canvas.id}/thumbnail.png").content != thumbnail
    tab.page.reload()
    expect(tab.element(shown["canvas_id"])).to_be_visible()
    tab.wait_for("saved")
    expect(tab.element("old")).to_have_count(0)
    assert list(canvas.elements()) == [shown["canvas_id"]]
    check_l7(canvas)
