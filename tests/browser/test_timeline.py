"""The editor's history."""

from playwright.sync_api import expect

from tests.support.operations import box, connect, remove, update
from tests.support.server import eventually
from tests.support.stores import events


def test_a_person_looks_through_the_past_and_goes_back_to_it(open_tab, agent, person):
    turn = agent.edit(box("a", text="API"), box("b", 300, text="Store"), turnLabel="Draw the system")
    agent.edit(connect("ab", "a", "b"), box("gone", 0, 200, text="Cache"), turnId=turn["turnId"])
    agent.try_edit(remove("nothing"))
    tab = open_tab(person)
    tab.drag("b", (0, 90))
    tab.wait_for("saved")
    agent.edit(remove("gone"), update("a", fill="#ffd8a8"), box("c", 300, 300, text="Queue"))
    page, logged = tab.page, len(events(person))
    history = page.get_by_role("dialog", name="History")

    def shows(revision, *ids):
        expect(history.locator(".viewer")).to_have_attribute("data-revision", str(revision))
        assert sorted(history.locator(".element").evaluate_all("all => all.map(e => e.dataset.id)")) == sorted(ids)

    page.get_by_text("Who did this", exact=True).click()
    expect(page.locator(".writes li").first).to_contain_text("Designer set y")
    expect(page.locator(".writes li").last).to_contain_text("edit_canvas · “Draw the system”")

    tab.click("History")
    shows(5, "a", "ab", "b", "c")
    expect(history.locator(".steps [role=group] strong")).to_have_text(["Agent", "You", "Agent", "owner"])
    expect(history.locator(f'[data-turn="{turn["turnId"]}"] button')).to_have_count(2)
    tab.press("ArrowLeft")
    shows(4, "a", "ab", "b", "gone")
    expect(history.get_by_role("region", name="Call")).to_contain_text("Y: 0 → 90")
    history.get_by_role("slider", name="Revision").fill("2")
    shows(2, "a", "b")
    expect(history.get_by_role("group", name="Arguments")).to_contain_text('"Store"')
    expect(history.get_by_role("group", name="Result")).to_contain_text(turn["turnId"])
    tab.click("Step forward")
    shows(3, "a", "ab", "b", "gone")
    expect(history.get_by_role("region", name="Later calls")).to_contain_text("UNKNOWN_ID")
    tab.click("Previous turn")
    shows(1)
    history.get_by_label("Speed").select_option("16")
    tab.click("Play")
    shows(5, "a", "ab", "b", "c")

    history.get_by_role("radio", name="Compare").click()
    history.get_by_label("From revision").fill("3")
    page.keyboard.press("Enter")
    expect(history.locator(".counts span")).to_have_text(["1 added", "3 changed", "1 removed"])
    expect(history.locator('rect[data-change="removed"]')).to_have_attribute("data-id", "gone")
    history.get_by_role("button", name="Changed shape “API”").click()
    expect(history.locator(".writes li").first).to_contain_text("Agent set fill")

    # The live canvas still has a selection, and no key may reach it.
    page.keyboard.press("Delete")
    page.evaluate("document.activeElement.blur()")
    tab.press("Delete", "Control+z")
    history.get_by_role("radio", name="Turns").click()
    history.locator('button[data-revision="3"]').click()
    shows(3, "a", "ab", "b", "gone")
    assert len(events(person)) == logged

    tab.click("Name")
    page.get_by_role("textbox", name="Name", exact=True).fill("With a cache")
    page.keyboard.press("Enter")
    expect(history.locator(".named")).to_have_text("With a cache")
    tab.click("Restore")
    expect(history).to_have_count(0)
    expect(tab.element("gone")).to_be_visible()
    page.locator("[data-sonner-toast]").get_by_role("button", name="Undo").click()
    eventually(lambda: "gone" not in person.elements())

    tab.click("History")
    history.get_by_label("Named revisions").select_option(label="With a cache")
    shows(3, "a", "ab", "b", "gone")
    tab.click("Fork")
    expect(page).to_have_title("Test at revision 3 · Impasto")
    expect(tab.element("gone")).to_be_visible()


def test_a_past_design_keeps_its_colours_in_the_dark_theme(open_tab, agent, person):
    agent.edit({"op": "configure", "width": 800, "height": 500, "backdrop": {"type": "color"}}, box("a"))
    tab = open_tab(person, color_scheme="dark")
    tab.click("History")
    expect(tab.page.locator(".past-stage .element")).to_have_css("filter", "none")
