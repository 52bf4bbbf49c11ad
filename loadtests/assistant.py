"""What the assistant adds to a provider's time, in milliseconds.

A mock provider writes a word every 20 ms. A token's delay runs from just before that write until the word is in the
page's DOM, by the clock that both share.
"""

import statistics
import time
from collections.abc import Iterator

from playwright.sync_api import expect, sync_playwright

from loadtests.harness import ROUNDS, Row, figure, impasto, milliseconds
from tests.support.browser import Tab, launch
from tests.support.operations import grid
from tests.support.providers import Chat, Say, provider

NOTE_ARRIVALS = """() => {
    window.arrivals = [];
    window.watcher?.disconnect();
    const earlier = document.querySelectorAll(".assistant article").length;
    window.watcher = new MutationObserver(() => {
        const now = performance.timeOrigin + performance.now();
        const words = document.querySelectorAll(".assistant article")[earlier]?.querySelector(".words");
        const last = Number(words?.textContent.match(/w(\\d+)\\s*$/)?.[1] ?? -1);
        while (arrivals.length <= last) arrivals.push(now);
    });
    watcher.observe(document.querySelector(".assistant"), { subtree: true, childList: true, characterData: true });
}"""


def stream(tab, mock, words: int, pause: float) -> tuple[float, list[float]]:
    """The time from Enter to the provider's first word, and each word's delay."""
    mock.sent.clear()
    mock.will(Say("".join(f"w{n}" + ("\n\n" if n % 40 == 39 else " ") for n in range(words)), pause=pause))
    tab.page.evaluate(NOTE_ARRIVALS)
    tab.page.get_by_role("textbox", name="Message").fill("Talk")
    started = time.time()
    tab.press("Enter")
    while len(mock.sent) < words:  # Polling the page would delay it.
        time.sleep(0.1)
    expect(tab.page.get_by_role("button", name="Retry")).to_be_visible()
    arrivals = tab.page.evaluate("arrivals")
    delays = [arrived - sent * 1000 for sent, arrived in zip(mock.sent, arrivals, strict=True)]
    return (mock.sent[0] - started - pause) * 1000, delays


def measure() -> Iterator[Row]:
    expect.set_options(timeout=60_000)
    cases = [("anthropic", 0, 80), ("openai", 0, 80), ("gemini", 0, 80), ("openai", 5_000, 80), ("openai", 0, 600)]
    with impasto() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for kind, boxes, words in cases:
            canvas = server.owner.create()
            if boxes:
                canvas.edit(*grid(boxes))
            with provider(server, kind) as mock:
                mock.will("Ready.")
                first = milliseconds(Chat(canvas).ask)
                tab = Tab(browser, canvas)
                tab.press("Control+l")
                expect(tab.page.get_by_role("combobox", name="Model")).to_be_visible()
                rounds = [stream(tab, mock, words, 0.02) for _ in range(ROUNDS if words < 100 else 1)]
                tab.context.close()
            delays = [delay for _, each in rounds for delay in each]
            yield {
                "case": f"{kind}, {boxes:,} boxes, {words:,} words",
                "token to page, median": figure(statistics.median(delays)),
                "p99": figure(statistics.quantiles(delays, n=100, method="inclusive")[98]),
                "Enter to the provider": figure(statistics.median(start for start, _ in rounds)),
                "a first response, with any loading": figure(first),
            }
        browser.close()
