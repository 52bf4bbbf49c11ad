"""Themes, axe-core's rules, the keyboard, and small screens."""

import io

from PIL import Image
from playwright.sync_api import expect

from tests.support.axe import AXE, SERIOUS_FINDINGS
from tests.support.operations import box, connect, data_url, png, remove
from tests.support.server import User

OFF_SCREEN = """() => [...document.querySelectorAll(".panel, .dialog, .menu, .card, .site header > *, .site .button")]
    .filter((part) => {
        const { left, right } = part.getBoundingClientRect();
        return left < 0 || right > innerWidth || (part.matches(".dialog") && part.scrollWidth > part.clientWidth);
    })
    .map((part) => part.className)"""


def tour(server, open_tab, **options):
    """Visits each page, panel and dialog, and yields its name once it shows."""
    user = server.user("Owner", role="owner")
    canvas = user.create("Tour")
    agent = User(server, canvas.post("/api/tokens", {"name": "Agent", "kind": "agent"})["token"]).on(canvas)
    canvas.edit(box("a", text="One"), box("b", 200), connect("c", "a", "b"), {"op": "add_board", "name": "Slide"})
    agent.edit(box("d", 0, 200), {"op": "add_page"}, {"op": "group", "ids": ["a", "b"]}, turnLabel="Drew")
    agent.call("add_comment", text="Is this right?", element="d")
    agent.try_edit(remove("b"))
    tab = open_tab(canvas, **options)
    page, press = tab.page, tab.page.keyboard.press

    def shown(role, name=None):
        expect(page.get_by_role(role, name=name).first).to_be_visible()
        return page, f"{role} {name}"

    yield shown("region", "Proposal")
    tab.click("Reject")
    page.get_by_role("button", name="Comment by Agent").click()
    yield shown("dialog", "Thread")
    press("Escape")
    press("Control+a")
    if page.get_by_role("button", name="Properties", pressed=False).count():
        tab.click("Properties")
    tab.click("Custom fill")
    yield shown("dialog", "Fill")
    press("Escape")
    press("Alt+2")
    page.get_by_role("button", name="People here").click()
    yield shown("dialog", "People here")
    press("Escape")
    page.get_by_role("application").click(button="right", position={"x": 300, "y": 150})
    yield shown("menu")
    press("Escape")
    for kind in ("Table", "Math"):
        tab.click("Insert")
        page.get_by_role("menuitem", name=kind).click()
        expect(page.locator("textarea:focus")).to_be_visible()
        yield page, kind
        press("Escape")
    press("Alt+1")
    page.get_by_role("button", name="Drew").first.click()
    yield shown("region", "Activity")
    press("Alt+3")
    yield shown("tree")
    press("Alt+4")
    page.get_by_role("button", name="Slide 800").click()
    tab.click("Menu")
    yield shown("menu")
    press("Escape")
    for item, dialog in (("Export", "Export"), ("Command", None), ("shortcuts", None), ("Share", "Share")):
        tab.click("Menu")
        page.get_by_role("menuitem", name=item).click()
        if item == "Share":
            tab.click("Create link")
            shown("list", "Links")
        yield shown("dialog", dialog)
        press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)

    page.goto(server.url)
    yield shown("list", "Canvases")
    page.get_by_role("button", name="Actions for Tour").first.click()
    page.get_by_role("menuitem", name="Rename").click()
    yield shown("dialog", "Rename")
    page.goto(f"{server.url}/agents")
    yield shown("list", "Agent tokens")
    tab.click("Connect an agent")
    yield shown("dialog", "Connect")
    tab.click("Create token")
    yield shown("dialog", "Set up")
    page.goto(f"{server.url}/c/missing")
    yield shown("alert")


def test_axe_finds_nothing_serious_in_either_theme(server, open_tab):
    findings = {}
    for page, view in tour(server, open_tab, prepare=lambda page: page.add_init_script(path=AXE)):
        findings |= dict.fromkeys(page.evaluate(SERIOUS_FINDINGS), view)
    assert findings == {}


def test_everything_fits_on_a_phone(server, open_tab):
    for page, view in tour(server, open_tab, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True):
        assert (page.evaluate(OFF_SCREEN), page.evaluate("innerWidth")) == ([], 360), view


def test_tab_reaches_every_part_with_a_visible_focus_on_a_tablet(open_tab, person):
    person.edit(box("a"))
    page = open_tab(person, viewport={"width": 768, "height": 1024}).page
    page.keyboard.press("Control+a")
    page.keyboard.press("Alt+5")
    expect(page.locator(".properties :focus")).to_be_visible()
    assert page.evaluate(OFF_SCREEN) == []
    stops = {}
    for _ in range(60):
        page.keyboard.press("Shift+Tab")
        stops |= page.evaluate("""() => {
            const control = document.activeElement;
            if (!control.closest(".panel")) return {};
            const name = control.ariaLabel ?? (control.labels?.[0] ?? control).innerText.trim();
            return {[name]: getComputedStyle(control).outlineStyle};
        }""")
    assert {"All canvases", "Menu", "Canvas name", "Share", "Sidebar", "Select", "Opacity"} <= stops.keys()
    assert set(stops.values()) == {"solid"}


def test_the_theme_follows_the_system_until_chosen_and_a_drawing_dims_with_it(open_tab, person):
    photo = {"op": "add", "id": "photo", "kind": "image", "x": 0, "y": 100, "src": data_url(png("#a08060"))}
    person.edit(box("ink", fill="#1f2430"), photo)
    tab = open_tab(person, color_scheme="dark")

    def seen():
        """The paper, the ink and the photograph."""
        tab.page.wait_for_function("() => [...document.images].every((image) => image.complete)")
        screen = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
        return [screen.getpixel(point) for point in ((700, 700), tab.centre("ink"), tab.centre("photo"))]

    paper, ink, picture = seen()
    assert max(paper) < 40 < 180 < min(ink)
    assert max(abs(got - wanted) for got, wanted in zip(picture, (160, 128, 96), strict=True)) < 8
    tab.click("Menu")
    tab.page.get_by_role("menuitemradio", name="Light theme").click()
    tab.page.reload()
    tab.wait_for("saved")
    assert seen() == [(255, 255, 255), (31, 36, 48), (160, 128, 96)]

    tab.click("Menu")
    tab.page.get_by_role("menuitemradio", name="System theme").click()
    person.edit({"op": "configure", "background": "#102030"})
    expect(tab.page.locator(".editor")).to_have_attribute("data-dark-paper", "true")
    assert seen()[0] == (16, 32, 48)
