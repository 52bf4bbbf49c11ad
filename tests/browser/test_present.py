"""Presented components in the editor."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from playwright.sync_api import expect

from tests.support.presenting import FORM, ROWS, present_all
from tests.support.server import eventually
from tests.support.stores import check_l7

SCRIPT = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"


def state_in(tab, key):
    return tab.page.evaluate("key => impasto.canvas.getState(key)", key)


def test_a_person_fills_in_a_form_for_a_waiting_agent(server, open_tab):
    agent, where = server.agent(), {"user_id": "owner", "session_id": uuid4().hex}
    made = agent.call("present_form", **where, form_schema=FORM, title="Approve the deploy")
    key, canvas = made["canvas_id"], server.owner.on(made["canvasId"])
    tab = open_tab(server.user("Reviewer", canvasId=canvas.id).on(canvas))
    guest = open_tab(server.user("Guest", role="viewer", canvasId=canvas.id).on(canvas))
    page = tab.page
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.call, "wait_for_form", **where, canvas_id=key, wait_seconds=100)
        page.get_by_label("Ticket").fill("OPS-1x")
        page.get_by_label("Replicas").fill("3o")
        page.get_by_label("Notes").click()
        expect(page.get_by_role("alert").filter(has_text="A ticket looks like OPS-12.")).to_be_visible()
        tab.click("Submit")
        expect(page.get_by_label("Work email")).to_be_focused()
        state = state_in(tab, key)
        assert [error["field"] for error in state["validation_errors"]] == ["email", "ticket", "replicas", "agreed"]
        assert (state["submit_enabled"], canvas.revision()) == (False, made["revision"])

        page.keyboard.type("private@example.com")
        page.get_by_label("Ticket").fill("OPS-12")
        page.get_by_label("Replicas").fill("")
        page.get_by_label("Region").select_option("Europe")
        page.reload()
        page.get_by_label("I have read the plan").check()
        tab.click("Submit")
        answer = waiting.result()
    given = {"email": "private@example.com", "ticket": "OPS-12", "region": "eu", "agreed": True}
    assert (answer["form_data"], answer["submitted_by"], answer["submitter"]["name"]) == (given, "human", "Reviewer")

    page.reload()
    expect(tab.element(key).get_by_role("status")).to_have_text("Submitted by Reviewer")
    expect(page.get_by_label("Work email")).to_have_value(given["email"])
    assert state_in(tab, key) == agent.call("get_canvas_state", **where, canvas_id=key)["state"]
    expect(guest.element(key)).to_contain_text("Submitted by a person")
    assert (state_in(guest, key)["submitted"], state_in(guest, key)["form_data"]) == (True, {})
    assert "private@" not in guest.page.content()


def test_components_show_their_states_and_run_no_script(server, open_tab):
    agent, where = server.agent(), {"session_id": uuid4().hex}
    made = {answer["component"]: answer["canvas_id"] for answer in present_all(agent, **where)}
    canvas = server.owner.on(agent.call("get_canvas_state", **where)["canvasId"])
    tab = open_tab(canvas)
    page, chart = tab.page, made["line_chart"]
    tab.click("Open")  # With everything in view, the form is too small to read.
    eventually(lambda: tab.element(made["form"]).bounding_box()["width"] > 400)
    tab.command("Zoom to fit")

    def update(component, **updates):
        agent.call("update_canvas", **where, canvas_id=made[component], updates=updates)

    expect(page.locator("[data-canvas-state]")).to_have_count(len(made))
    nodes = page.locator("[data-canvas-state]").evaluate_all(
        "all => all.map(n => [n.dataset.canvasState, n.dataset.canvasType, n.role, JSON.parse(n.textContent)])"
    )
    on_server = {state["component"]: state for state in agent.call("get_canvas_state", **where)["states"]}
    on_server["form"] |= {"form_data": {"replicas": 3, "agreed": False}, "submit_enabled": False}
    assert {name: state for name, _, _, state in nodes} == on_server
    assert all((kind, role) == (state["canvas_type"], "log") for _, kind, role, state in nodes)
    assert page.evaluate("impasto.canvas.getAllStates()") == [state for *_, state in nodes]

    page.evaluate(
        """key => { window.heard = { one: [], all: [] };
                    window.stop = impasto.canvas.subscribe(key, state => heard.one.push(state.title));
                    impasto.canvas.subscribeAll(event => heard.all.push([event.canvas_id, event.state])); }""",
        chart,
    )
    update("line_chart", title="Live", data=[*ROWS, {"x": "<b>Jul", "y": 400}])
    expect(tab.element(chart)).to_contain_text("<b>Jul")
    page.evaluate("stop()")
    update("line_chart", title=SCRIPT)
    update("markdown", content=f"{SCRIPT}\n\n[a](javascript:window.ran=1) [notes](https://example.com)")
    update("terminal_canvas", lines=[SCRIPT])
    update("form", form_schema={"fields": [{"name": "__proto__", "label": SCRIPT, "placeholder": SCRIPT}]})
    update("agent_operation_tracker", status="failed")
    for component in ("line_chart", "markdown", "terminal_canvas", "form"):
        expect(tab.element(made[component])).to_contain_text("<img src=x")
    expect(tab.element(made["markdown"]).get_by_role("link")).to_have_attribute("href", "https://example.com")
    expect(page.locator('[data-canvas-state="agent_operation_tracker"]')).to_have_attribute("role", "alert")
    agent.call("close_canvas", **where, canvas_id=made["pie_chart"])
    expect(tab.element(made["pie_chart"])).to_have_count(0)
    heard = page.evaluate("heard")
    assert (heard["one"], heard["all"][-1], page.evaluate("window.ran")) == (["Live"], [made["pie_chart"], None], None)

    tab.click("Tests")
    expect(tab.element(made["view_orchestrator"])).to_contain_text("$ npm test")
    tab.click("Go on")
    pressed = agent.call("wait_for_form", **where, canvas_id=made["view_orchestrator"])
    assert (pressed["form_data"], pressed["submitted_by"]) == ({"action": "continue"}, "human")

    tab.start_typing(made["markdown"])
    page.keyboard.type(" by hand")
    expect(tab.element(made["markdown"])).to_contain_text("by hand")
    tab.press("Escape", "Control+a", "Control+d")
    eventually(lambda: page.evaluate("impasto.canvas.getAllStates().length") == 2 * (len(made) - 1))
    tab.wait_for("saved")
    assert len(canvas.elements()) == 2 * len(made) - 1
    check_l7(canvas)
