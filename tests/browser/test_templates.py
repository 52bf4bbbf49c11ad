import io

from PIL import Image, ImageChops, ImageFilter
from playwright.sync_api import expect

from tests.support.server import eventually
from tests.support.templates import CONTENT, add_html, prying_blocks, snapshot

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20"><rect width="40" height="20" fill="teal"/></svg>'


def content(tab, key):
    return tab.element(key).frame_locator("iframe").frame_locator("iframe").last


def test_a_block_reaches_neither_the_page_nor_the_network(canvas, open_tab, tmp_path):
    with prying_blocks(tmp_path / "private.png") as (prying, leaving, was_reached):
        key, leaver = add_html(canvas, **prying)["id"], add_html(canvas, 300, **leaving)["id"]
        tab = open_tab(canvas)
        expect(content(tab, key).locator("div")).to_have_css("background-color", "rgb(0, 255, 0)")
        expect(tab.element(leaver).locator("iframe")).to_be_attached()
        expect(tab.element(leaver).frame_locator("iframe").locator("iframe")).to_have_count(0)
        assert not was_reached()
    assert tab.page.url.startswith(canvas.server.url)
    tab.problems.clear()  # The browser reports requests that it then blocks.

    # Nor does a script that never ends hold up the others for good.
    other = canvas.create()
    endless, tab = add_html(other, 300, js=f"{CONTENT}for (;;);")["id"], open_tab(other)
    expect(tab.element(endless)).to_contain_text("its script does not end", timeout=60_000)
    other.call("update_html_block", id=endless, js=CONTENT)
    expect(content(tab, endless).locator("div")).to_have_text("Hello", timeout=60_000)


def test_styled_text_and_a_block_look_alike_in_the_editor_and_in_pictures(server, open_tab):
    design = server.owner.create(width=640, height=420)
    design.call("load_starter_pack")
    design.call("set_variables", variables=[{"name": "who", "value": "Café & <Bar>"}])
    key = design.call("add_component", id="Stat tile", x=330, y=150, width=300, height=260)["id"]
    design.call("update_html_block", id=key, values={"label": "{{who}}", "--surface": "#eef2ff", "--value-size": 56})
    styles = [
        {"text": "Hello {{who}}", "fontFamily": "serif", "italic": True, "fontWeight": 600},
        {"text": "Spaced office", "letterSpacing": 6, "underline": True, "fontWeight": 300},
        {"text": "Slanted Привет", "fontFamily": "Lilita One", "italic": True, "bold": True},
        {"text": "Justified words that wrap over a few lines", "width": 290, "justify": True, "lineHeight": 1.7},
    ]
    design.edit(
        *({"op": "add", "kind": "text", "x": 20, "y": 15 + 50 * n, "fontSize": 32} | s for n, s in enumerate(styles))
    )
    drawn, tab = snapshot(design)[0], open_tab(design)
    expect(content(tab, key).locator("#label")).to_have_text("Café & <Bar>")
    tab.press("Control+0")

    def is_alike():
        x, y = tab.at(0, 0)
        shot = tab.page.screenshot(clip={"x": x, "y": y, "width": 640, "height": 420})
        seen, made = (
            image.convert("L").filter(ImageFilter.BoxBlur(2)) for image in (Image.open(io.BytesIO(shot)), drawn)
        )
        return sum(ImageChops.difference(seen, made).histogram()[90:]) < 20

    eventually(is_alike)


def test_a_person_builds_a_template_from_the_panels(server, open_tab):
    design = server.user(role="owner").create(width=800, height=600)
    design.edit({"op": "add", "id": "t", "kind": "text", "x": 200, "y": 20, "text": "Dear {{guest}}"})
    tab = open_tab(design)
    page = tab.page

    def fill(name, value):
        page.get_by_role("textbox", name=name, exact=True).fill(value)
        tab.press("Control+Enter")
        page.get_by_role("textbox", name=name, exact=True).blur()

    tab.command("Variables")
    tab.click("Add {{guest}}")
    fill("guest", "Night Owls")
    expect(tab.element("t")).to_have_text("Dear Night Owls")
    eventually(lambda: design.export().get("variables", [{}])[0].get("value") == "Night Owls")

    tab.command("Brand kit")
    tab.click("Add a colour")
    fill("Colour's name", "Royal")
    page.get_by_role("button", name="Heading font").click()
    page.get_by_role("combobox", name="Search fonts").fill("lilita")
    page.get_by_role("option", name="Lilita One").click()
    with page.expect_file_chooser() as chooser:
        tab.click("Add a logo")
    chooser.value.set_files({"name": "Mark.svg", "mimeType": "image/svg+xml", "buffer": SVG})
    expect(page.get_by_role("button", name="Place Mark")).to_be_visible()
    with page.expect_download() as download:
        tab.click("Export kit")
    assert '"Royal"' in download.value.path().read_text()

    page.mouse.click(*tab.centre("t"))
    page.get_by_role("radiogroup", name="Text colour, from the brand kit").get_by_role("radio", name="Royal").click()
    page.get_by_role("button", name="Font: Inter").click()
    first = page.get_by_role("listbox").get_by_role("option").first
    expect(first).to_contain_text("Lilita One")
    first.click()
    eventually(lambda: design.elements()["t"].items() >= {("color", "#4f46e5"), ("fontFamily", "Lilita One")})
    assert design.elements()["t"]["text"] == "Dear {{guest}}"

    tab.click("Insert")
    page.get_by_role("menuitem", name="Component…").click()
    tab.click("Load the starter pack")
    tab.click("Add Call to action")
    key = eventually(lambda: [key for key, element in design.elements().items() if element["kind"] == "html"])[0]
    fill("Label", "Join us, {{guest}}")
    expect(content(tab, key).locator("#label")).to_have_text("Join us, Night Owls")

    tab.click("Edit code")
    page.get_by_role("tab", name="JavaScript").click()
    page.get_by_role("textbox", name="JavaScript source").fill(f'{CONTENT}// @action:Shout\ntitle += "!";')
    tab.click("Done")
    expect(content(tab, key).locator("div")).to_have_text("Hello")
    tab.click("Shout")
    expect(content(tab, key).locator("div")).to_have_text("Hello!")
    assert '"Hello!"' in design.elements()[key]["js"]
    tab.press("Control+z")
    expect(content(tab, key).locator("div")).to_have_text("Hello")
