"""Driving the editor in Chromium as a person would."""

import os
import shutil

from playwright.sync_api import expect


def launch(playwright):
    """The system's Chromium if there is one, and otherwise Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=program, args=["--disable-quic", "--no-proxy-server"])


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
