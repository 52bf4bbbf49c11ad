import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import Tab, launch

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def chromium():
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def open_tab(chromium):
    """Opens a user's link in a browser profile of its own. No tab may hit a script error or call another host."""
    tabs = []

    def open_one(user, **options):
        tabs.append(Tab(chromium, user, **options))
        return tabs[-1]

    yield open_one
    for tab in tabs:
        tab.context.close()
    assert [problem for tab in tabs for problem in tab.problems] == []
