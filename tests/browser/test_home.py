"""The list of canvases, share links and agent tokens."""

import json
import re

from playwright.sync_api import expect

from tests.support.drawings import PIPELINE
from tests.support.mcp import over_http
from tests.support.operations import box
from tests.support.server import User

DROP = """([name, content, times]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content.repeat(times)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def test_canvases_are_searched_renamed_duplicated_archived_and_dropped(server, open_tab):
    user = server.user()
    user.create("Roadmap").edit(box("a", text="Migrate the Ledger"))
    user.create("Blank")
    tab = open_tab(user, url=f"{server.url}/#token={user.token}")
    page = tab.page
    names = page.get_by_role("list", name="Canvases").locator("strong")

    def act(name, action):
        tab.click(f"Actions for {name}")
        page.get_by_role("menuitem", name=action).click()

    expect(names).to_contain_text(["Blank", "Roadmap"])
    page.get_by_role("searchbox").fill("THE LEDGER")
    expect(names).to_have_text(["Roadmap"])
    expect(page.locator(".thumbnail img")).to_have_css("opacity", "1")
    act("Roadmap", "Rename")
    expect(page.get_by_role("textbox", name="Name")).to_be_focused()
    page.keyboard.type("<img src=x>\n")
    act("<img src=x>", "Duplicate")
    expect(names).to_have_text(["<img src=x> copy", "<img src=x>"])
    act("<img src=x>", "Archive")
    expect(names).to_have_text(["<img src=x> copy"])
    page.get_by_role("radio", name="Archived").click()
    act("<img src=x>", "Unarchive")
    expect(page.get_by_text("Nothing found")).to_be_visible()

    before = user.call("list_canvases")["canvases"]
    for file, message in [
        (["notes.txt", "Not a drawing", 1], "notes.txt was not imported"),
        (["huge.excalidraw", " ", 33 * 2**20], "A file can be at most 32 MiB."),
    ]:
        page.evaluate(DROP, file)
        expect(page.get_by_text(message)).to_be_visible()
    assert user.call("list_canvases")["canvases"] == before
    page.evaluate(DROP, ["Pipeline.excalidraw", PIPELINE, 1])
    expect(page.get_by_label("Canvas name")).to_have_value("Pipeline")


def test_share_links_give_their_rights_until_they_are_revoked(open_tab, person):
    person.edit(box("a"))
    host = open_tab(person)

    def share(tab, name, rights):
        tab.click("Share")
        tab.page.get_by_role("textbox", name="Who it is for").fill(name)
        tab.page.get_by_role("radio", name=rights).click()
        tab.click("Create link")
        link = tab.page.get_by_role("group", name="New link").locator("pre").inner_text()
        tab.click("Close")
        return open_tab(person, url=link)

    editor = share(host, "<b>Partner</b>", "Can edit")
    editor.wait_for("saved")
    editor.drag("a", (0, 100))
    editor.wait_for("saved")
    assert person.elements()["a"]["y"] == 100
    viewer = share(editor, "Client", "Can view")
    expect(viewer.page.locator(".status")).to_have_text("View only")
    expect(viewer.page.get_by_role("button", name=re.compile("Share|Properties"))).to_have_count(0)

    host.click("Share")
    links = host.page.get_by_role("list", name="Links").get_by_role("listitem")
    expect(links).to_contain_text(["ClientCan view", "<b>Partner</b>Can edit"])
    host.click("Revoke <b>Partner</b>")
    host.click("Revoke")
    expect(links).to_have_count(0)
    for guest in (editor, viewer):
        expect(guest.page.get_by_role("heading", name="You no longer have access to this canvas")).to_be_visible()


def test_an_agent_token_comes_with_configurations_that_work_until_it_is_revoked(server, open_tab):
    user = server.user(role="owner")
    canvas = user.create("Plans")
    tab = open_tab(user, url=f"{server.url}/agents#token={user.token}")
    page = tab.page
    expect(page.get_by_text("No agents yet")).to_be_visible()
    tab.click("Connect an agent")
    page.get_by_role("textbox", name="Name").fill("Drafter")
    page.get_by_role("combobox", name="Reach").select_option(canvas.id)
    tab.click("Create token")

    def shown(client):
        page.get_by_role("radio", name=client).click()
        return page.get_by_role("group", name="Configuration").locator("pre").inner_text()

    cursor = json.loads(shown("Cursor"))["mcpServers"]["impasto"]
    url, header = cursor["url"], cursor["headers"]["Authorization"]
    desktop = json.loads(shown("Claude Desktop"))["mcpServers"]["impasto"]
    assert (url in desktop["args"], list(desktop["env"].values())) == (True, [header])
    assert f'"{url}" --header "Authorization: {header}"' in shown("Claude Code")
    assert header in shown("HTTP")
    agent = User(server, header.removeprefix("Bearer "))
    canvas.edit(box("theirs"))
    with over_http(agent, url.removeprefix(f"{server.url}/mcp")) as mcp:
        assert mcp.call("edit_canvas", operations=[box("a")])["ok"]
        assert mcp.call("edit_canvas", operations=[{"op": "remove", "id": "theirs"}])["code"] == "APPROVAL_REQUIRED"

    tab.click("Done")
    expect(page.get_by_role("list", name="Agent tokens")).to_contain_text("DrafterSupervised · only “Plans”")
    assert agent.token not in page.content()
    tab.click("Revoke Drafter")
    tab.click("Revoke")
    expect(page.get_by_text("No agents yet")).to_be_visible()
    assert agent.attempt("list_canvases")["code"] == "UNAUTHENTICATED"


def test_the_last_session_stands_in_while_the_server_cannot_answer_but_not_once_it_refuses(open_tab, canvas, person):
    person.edit(box("a"))
    tab = open_tab(person)

    def reload_unanswered():
        tab.page.route("**/api/session*", lambda route: route.abort())
        tab.page.reload()

    reload_unanswered()
    expect(tab.element("a")).to_be_visible()
    tab.page.unroute_all()
    canvas.request("DELETE", f"/api/tokens/{person.token_id}")
    tab.page.reload()
    expect(tab.page.get_by_role("heading", name="Open your sign-in link")).to_be_visible()
    reload_unanswered()
    expect(tab.page.get_by_role("alert")).to_have_text("The server cannot be reached.")
