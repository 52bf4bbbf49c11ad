"""Driving the editor in Chromium as a person would."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect


def launch(playwright, *options):
    """The system's Chromium if there is one, and otherwise Playwright's own, which is a headless shell too.

    The whole browser spends over a second of CPU on the toolbar of each window that it opens.
    """
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    usual = ["--disable-quic", "--no-proxy-server", "--site-per-process"]  # The last is a desktop browser's default.
    return playwright.chromium.launch(executable_path=program, args=[*usual, *options])


class Tab:
    def __init__(self, browser, user, url=None, prepare=None, **options):
        self.problems = []
        self.context = browser.new_context(
            **{"viewport": {"width": 1360, "height": 820}, "service_workers": "block"} | options
        )
        self.page = page = self.context.new_page()
        own = (user.server.url, "data:", "blob:")
        page.on("pageerror", lambda error: self.problems.append(error))
        page.on("request", lambda request: request.url.startswith(own) or self.problems.append(request.url))
        if prepare:
            prepare(page)
        page.goto(url or user.link)
        if url is None:
            self.wait_for("saved")

    def wait_for(self, status):
        expect(self.page.locator(".status")).to_have_attribute("data-status", status)

    def element(self, element_id):
        return self.page.locator(f'.element[data-id="{element_id}"]')

    def centre(self, element_id):
        box = self.element(element_id).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def press_and_move(self, start, by):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + by[0], start[1] + by[1], steps=6)

    def drag(self, start, by):
        self.press_and_move(self.centre(start) if isinstance(start, str) else start, by)
        self.page.mouse.up()

    def start_typing(self, element_id):
        self.page.mouse.dblclick(*self.centre(element_id))
        expect(self.page.get_by_role("textbox", name="Text")).to_be_focused()

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def at(self, x, y):
        """Where a point of the page is on the screen."""
        left, top, zoom = self.page.locator(".world").evaluate(
            "w => [w.getBoundingClientRect().x, w.getBoundingClientRect().y, new DOMMatrix(w.style.transform).a]"
        )
        return left + x * zoom, top + y * zoom

    def handle(self, name):
        box = self.page.locator(f'[data-handle="{name}"]').bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @contextmanager
    def holding(self, key):
        self.page.keyboard.down(key)
        yield
        self.page.keyboard.up(key)

    def command(self, words):
        """Run the palette's first match."""
        self.press("Control+k")
        self.page.get_by_role("combobox", name="Commands and search").fill(words)
        self.press("Enter")
        expect(self.page.get_by_role("dialog")).to_have_count(0)
        self.page.evaluate("new Promise(done => setTimeout(done))")

    def paste_text(self, text):
        script = """text => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            document.body.dispatchEvent(new ClipboardEvent("paste", { bubbles: true, clipboardData }));
        }"""
        self.page.evaluate(script, text)

    def transfer(self, event, files, at=(600, 400)):
        """Drop or paste files, each a name, a media type, and its bytes or else a size."""
        script = """([event, files, [clientX, clientY]]) => {
            const data = new DataTransfer();
            for (const [name, type, bytes] of files) data.items.add(new File([new Uint8Array(bytes)], name, { type }));
            const options = { bubbles: true, clientX, clientY, dataTransfer: data, clipboardData: data };
            const Made = event === "drop" ? DragEvent : ClipboardEvent;
            document.querySelector(".stage").dispatchEvent(new Made(event, { ...options, cancelable: true }));
        }"""
        listed = [(name, kind, content if isinstance(content, int) else list(content)) for name, kind, content in files]
        self.page.evaluate(script, [event, listed, at])

    def webmcp(self, tool, /, **arguments):
        """Call a tool as the browser's agent would."""
        script = """async ([name, input]) => {
            await window.impasto.webmcp.ready;
            const tool = (await document.modelContext.getTools()).find((each) => each.name === name);
            const isNative = /native code/.test(document.modelContext.executeTool);
            return JSON.parse(await document.modelContext.executeTool(tool, isNative ? input : JSON.stringify(input)));
        }"""
        return self.page.evaluate(script, [tool, arguments])
