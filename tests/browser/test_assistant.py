"""The assistant's panel, against mocks of the providers."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.support.axe import AXE, SERIOUS_FINDINGS
from tests.support.operations import box
from tests.support.providers import KEY, Fail, MockProvider, Say, draw, provider, remove_providers

LOADING_MS = 150_000


def say(tab, text):
    tab.page.get_by_role("textbox", name="Message").fill(text)
    tab.press("Enter")


def test_a_design_streams_in_from_each_format_and_outlasts_a_reload(server, person, open_tab):
    person.edit(box("mine"))
    with (
        provider(server, "anthropic", guests=True) as first,
        provider(server, "openai", guests=True) as second,
        provider(server, "gemini", guests=True) as third,
    ):
        guest = server.user("Guest", canvasId=person.id).on(person)
        tab = open_tab(guest)
        page, panel = tab.page, tab.page.get_by_role("complementary", name="Assistant")
        tab.press("Control+l")
        expect(panel.get_by_role("textbox", name="Message")).to_be_focused()
        assert panel.bounding_box()["x"] < 20
        for mock in (first, second, third):
            gate, name = threading.Event(), mock.kind
            rest = Say("Streaming **on** <img src=x> ![a](http://127.0.0.1:9/a.png)", gate=gate)
            rest.calls = [("edit_canvas", {"operations": [box(f"{name}2", 300, 3000)]})]
            mock.will(draw(box(f"{name}1", 0, 3000)), rest, "All drawn.")
            panel.get_by_role("combobox", name="Model").select_option(mock.id)
            say(tab, f"Draw with {name}")
            response = panel.locator("article").filter(has_text=f"Draw with {name}")
            expect(response.locator(".words")).to_have_text("Streaming", timeout=LOADING_MS)
            expect(tab.element(f"{name}1")).to_be_in_viewport()
            person.edit(box(f"during-{name}", 0, 200))
            if mock is first:
                page.reload()
                expect(response.locator(".words")).to_have_text("Streaming")
            gate.set()
            expect(response).to_have_attribute("data-status", "done")
            expect(response.locator(".words")).to_have_text(["Streaming on <img src=x> a", "All drawn."])
            card = response.locator(".action").first
            expect(card.locator("summary")).to_have_text(re.compile(r"Edit canvas[\d.]+ m?s"))
            card.locator("summary").click()
            expect(card.get_by_role("group", name="Arguments")).to_contain_text(f'"id": "{name}1"')
            expect(card.get_by_role("group", name="Result")).to_contain_text('"ok": true')
            response.get_by_role("button", name="Undo changes").click()
            expect(response.get_by_role("button", name="Redo changes")).to_be_visible()
        assert "Draw with anthropic" in third.last
    assert set(person.elements()) == {"mine", "during-anthropic", "during-openai", "during-gemini"}
    response.get_by_role("button", name="Redo changes").click()
    expect(response.get_by_role("button", name="Undo changes")).to_be_visible()
    assert {"gemini1", "gemini2"} < set(person.elements())
    tab.click("Chat history")
    expect(panel.get_by_role("listitem")).to_contain_text(["Draw with anthropic"])
    assert guest.get(f"/api/canvases/{guest.id}/chats")["chats"] == []  # They are that browser's alone.


@pytest.fixture
def mock(server):
    with MockProvider("compatible") as made:
        yield made
    remove_providers(server)


def test_the_owner_sets_up_a_provider_then_stops_retries_and_reopens_chats(canvas, open_tab, mock):
    heard = []

    def prepare(page):
        page.add_init_script(path=AXE)
        page.on("response", lambda response: "/api/" in response.url and heard.append(response))

    canvas.edit(box("a", text="Chosen"))
    tab = open_tab(canvas, prepare=prepare)
    page, panel = tab.page, tab.page.get_by_role("complementary", name="Assistant")
    tab.click("Assistant")
    tab.click("Add a provider")
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("combobox", name="Provider").select_option("compatible")
    dialog.get_by_label("Base URL").fill(mock.url + "/chat/completions")
    dialog.get_by_label("API key").fill("wrong")
    tab.click("Test connection")
    expect(dialog.get_by_role("alert")).to_contain_text("refused the API key", timeout=LOADING_MS)
    dialog.get_by_label("API key").fill(f" {KEY} ")
    tab.click("Browse models")
    tab.click(mock.model)
    mock.will("Hello.", Say(calls=[("ping", {"word": "hello"})]))
    tab.click("Test connection")
    expect(dialog.get_by_role("alert")).to_contain_text("Choose one with tool calling")
    tab.click("Test connection")
    expect(dialog.get_by_role("status")).to_contain_text("the model calls tools")
    assert page.evaluate(SERIOUS_FINDINGS) == []
    tab.click("Save")
    expect(dialog).to_have_count(0)

    page.mouse.click(*tab.centre("a"))
    gate = threading.Event()
    mock.will(draw(box("b", 200)), Say("Never ending", gate=gate), Fail(429, headers={"retry-after": "45"}), "At last.")
    say(tab, "First request")
    expect(panel.locator(".words")).to_have_text("Never")
    assert '\\"selection\\":[\\"a\\"]' in mock.last
    tab.click("Stop")
    expect(panel).to_contain_text("Stopped.")
    gate.set()
    tab.click("Retry")
    expect(panel.get_by_role("alert")).to_contain_text("Wait 45 seconds and retry")
    assert page.evaluate(SERIOUS_FINDINGS) == []
    tab.click("Retry")
    expect(panel.locator(".words")).to_have_text(["Never", "At last."])

    tab.click("New chat")
    mock.will("I have drawn it.")
    say(tab, "Second request")
    expect(panel).to_contain_text("It changed nothing")
    tab.click("Chat history")
    expect(panel.get_by_role("listitem")).to_contain_text(["Second request", "First request"])
    panel.get_by_role("button", name="First request").click()
    tab.click("Undo changes")
    expect(tab.element("b")).to_have_count(0)
    panel.get_by_role("textbox", name="Message").press("Control+l")
    expect(panel).to_have_count(0)
    assert not any(KEY in response.text() for response in heard if "/assistant/" in response.url)
    assert KEY not in page.evaluate("JSON.stringify([localStorage, sessionStorage]) + document.body.innerHTML")
