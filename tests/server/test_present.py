"""The present toolset: components, isolation, forms and events."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from uuid import uuid4

import pytest
from websockets.exceptions import ConnectionClosed

from impasto.client import Client as Sdk
from tests.support.archives import succeeds
from tests.support.operations import picture
from tests.support.presenting import FORM, ROWS, listening, present_all
from tests.support.stores import appends, check_l7
from tests.support.yjs import Client

ANSWERS = {"email": "private@example.com", "agreed": True}
CHART = {"chart_type": "line_chart", "data": ROWS}


@pytest.fixture
def where():
    return {"user_id": "owner", "session_id": uuid4().hex}


def refused(answer, code, words=""):
    assert (answer["ok"], answer.get("code")) == (False, code), answer
    assert words in answer["reason"]


def test_every_component_is_placed_drawn_stated_and_rerun(server, where):
    agent = server.agent("Analyst")
    made = present_all(agent, **where, agent_id="night")
    canvas = agent.on(made[0]["canvasId"])
    assert {answer["canvasId"] for answer in made} == {canvas.id}
    assert canvas.call("check_layout")["issues"] == []
    for element in canvas.elements().values():
        region = {side: element[side] for side in ("x", "y", "width", "height")}
        shown = picture(canvas.call("get_canvas_snapshot", region=region))
        assert len(shown.crop((20, 50, shown.width - 20, shown.height - 20)).getcolors(10**6)) > 50

    states = {state["component"]: state for state in agent.call("get_canvas_state", **where)["states"]}
    assert states["line_chart"] == {
        "canvas_id": made[0]["canvas_id"],
        "canvas_type": "generic",
        "component": "line_chart",
        "chart_type": "line",
        "data_points": ROWS,
        "axes_labels": {"x": "Month", "y": "Orders"},
        "title": "Sales",
        "legend": True,
        "series_color": "#4f46e5",
    }
    assert {state["canvas_type"] for state in states.values()} == {"generic", "docs", "terminal", "orchestration"}
    tracker, terminal = states["agent_operation_tracker"], states["terminal_canvas"]
    assert (tracker["agent_id"], tracker["agent_name"]) == (f"{agent.token_id}#night", "Analyst")
    assert (tracker["progress"], tracker["logs_count"], terminal["lines"][-1]) == (60, 2, "100% done")

    def updated(state, **updates):
        answer = agent.call("update_canvas", **where, canvas_id=state["canvas_id"], updates=updates)
        assert (answer["updated_fields"], answer["warnings"]) == (list(updates), [])
        return agent.call("get_canvas_state", **where, canvas_id=state["canvas_id"])["state"]

    done = updated(tracker, status="completed", append_logs=[f"line {number}" for number in range(9)])
    assert (done["progress"], done["logs_count"], done["logs"][-1]) == (100, 11, "line 8")
    assert done["completed_at"] >= done["started_at"]
    lines = updated(terminal, append_lines=[f"{number}\r\n" for number in range(1500)])["lines"]
    assert (len(lines), lines[-1]) == (800, "1499")
    agent.call(
        "edit_canvas", canvasId=canvas.id, operations=[{"op": "update", "id": terminal["canvas_id"], "text": "a"}]
    )
    assert updated(terminal, append_lines=["b"])["lines"] == ["a", "b"]
    assert (
        updated(states["pie_chart"], chart_type="bar_chart", title="New", color="#FF0000")["component"] == "bar_chart"
    )
    assert updated(states["markdown"], content="\ufeff" + "A long report.\r\n\r\n" * 60)["content"].startswith("A long")
    assert canvas.call("check_layout")["issues"] == [], "what grows pushes down what is under it"
    agent.call("submit_form", **where, canvas_id=states["form"]["canvas_id"], form_data=ANSWERS)
    check_l7(canvas)
    assert "Taken as recorded" not in succeeds(server.path, "replay", canvas.id, "--rerun")


def test_bad_input_names_its_place_and_makes_no_canvas(server, where):
    agent = server.agent()

    def chart(*rows, chart_type="bar_chart"):
        return "present_chart", {"chart_type": chart_type, "data": [ROWS[0], *rows]}

    def form(**field):
        return "present_form", {"form_schema": {"fields": [{"name": "a"}, {"name": "b"} | field]}}

    for (tool, arguments), words in [
        (chart({"x": "Feb"}), "`y` - at `$.data[1]`"),
        (chart({"y": 1}), "`x` - at `$.data[1]`"),
        *((chart({"x": "Feb", "y": y}), "data[1].y") for y in ("12", None, True, [1], 1e300)),
        (chart({"x": "a\0", "y": 1}), "data[1].x"),
        (chart({"x": "Feb", "y": -1}, chart_type="pie_chart"), "data[1].y"),
        (chart(*ROWS * 1000), "5000"),
        (chart(chart_type="radar"), "chart_type"),
        (("present_form", {"form_schema": {}}), "`fields`"),
        (("present_form", {"form_schema": {"fields": []}}), "needs a field"),
        (form(name="a"), "fields[1].name"),
        (form(type="password"), "fields[1].type"),
        (form(type="select"), "fields[1].options"),
        (form(type="number", defaultValue="many"), "fields[1].defaultValue"),
        (form(validation={"min": 2, "max": 1}), "fields[1].validation"),
        *(
            (form(validation={"pattern": bad}), "fields[1].validation.pattern")
            for bad in ("(", "(?=a)", r"\pL{999}", "a{0,1000}" * 55)
        ),
        (
            ("present_workflow", {"nodes": [{"id": "a"}], "connections": [{"from": "a", "to": "z"}]}),
            "connections[0].to",
        ),
        (("present_view_orchestrator", {"active_views": [], "current_view": "gone"}), "current_view"),
    ]:
        answer = agent.attempt(tool, **where, **arguments)
        assert (answer.get("kind"), words in answer.get("reason", "")) == ("invalid", True), (words, answer)
    refused(agent.attempt("update_canvas", **where, canvas_id="nonexistent", updates={"title": "New"}), "UNKNOWN_ID")
    assert agent.call("get_canvas_state", **where)["canvasId"] is None

    key = agent.call("present_chart", **where, **CHART)["canvas_id"]
    for updates, code, words in [
        ({"data": [ROWS[0], {"x": 1, "y": "a lot"}]}, "INVALID_FIELD", "data[1].y"),
        ({"content": "text"}, "INVALID_FIELD", "'content'"),
        ({"color": "url(x)"}, "INVALID_FIELD", "colour"),
        ({"title": 5}, "INVALID_FIELD", "at `title`"),
        ({"axes_labels": {"x": None}}, "INVALID_FIELD", "at `axes_labels.x`"),
        ({"data": ROWS}, "NOTHING_CHANGED", ""),
    ]:
        refused(agent.attempt("update_canvas", **where, canvas_id=key, updates=updates), code, words)
    refused(agent.attempt("update_canvas", **where, canvas_id=key[:-1], updates={"title": "New"}), "UNKNOWN_ID")
    with Sdk(server.url, agent.token) as client:
        assert client.update_canvas(**where, canvas_id=key, updates={"data": ROWS}).code == "NOTHING_CHANGED"
        with client.turn() as turn:
            made = client.present_chart(**where, chart_type="bar_chart", data=[{"x": 1, "y": Decimal("1.5")}])
            client.present_markdown(session_id=where["session_id"], content="The same canvas")
            client.canvas(made).present_markdown(content="And again")
        assert (turn.id, agent.on(made.canvasId).turns()[0]["added"]) == (made.turn_id, 3)


def test_the_audit_finds_a_sessions_refused_calls_by_every_filter(server):
    name, where = f"Person {uuid4().hex}", {"session_id": "s", "agent_id": "night"}
    person = server.user(name, role="owner")
    agent = person.issue("Pupil", "agent", maturity="STUDENT")
    made = agent.call("present_chart", user_id=name, **where, **CHART)
    update = {"canvas_id": made["canvas_id"], "updates": {"title": "New"}}
    refused(agent.attempt("update_canvas", user_id=name, **where, **update), "FORBIDDEN")
    refused(agent.attempt("present_chart", **where, chart_type="line_chart", data=[{"x": 1}]), "INVALID_ARGUMENTS")
    refused(agent.attempt("read_canvas", canvasId=made["canvasId"], agentId="night", ids=1), "INVALID_ARGUMENTS")
    filters = {"agent": made["agent_id"], "canvasId": made["canvasId"], "session_id": "s"}
    for key, value in (*filters.items(), ("user", name), ("user", person.token_id)):
        found = [(call["tool"], call["ok"]) for call in person.get("/api/audit", **{key: value})["calls"]]
        wanted = [("read_canvas", False), ("present_chart", False), ("update_canvas", False), ("present_chart", True)]
        assert found[:4] == wanted, key


def test_a9_nothing_crosses_between_users_or_sessions(server):
    first, second = (server.user(f"Person {uuid4().hex}", role="owner") for _ in range(2))
    agent = first.issue("Helper", "agent", maturity="INTERN")
    name = first.get("/api/session")["name"]
    with ThreadPoolExecutor(4) as pool:
        racing = list(pool.map(lambda _: agent.call("present_chart", user_id=name, session_id="a", **CHART), range(4)))
    (a,) = {answer["canvasId"] for answer in racing}
    b, default = (agent.call("present_chart", user_id=first.token_id, session_id=s, **CHART) for s in ("b", None))
    own = {a, b["canvasId"], default["canvasId"]}
    assert len(own) == 3

    def home(user):
        return {canvas["canvasId"] for canvas in user.call("list_canvases")["canvases"]}

    first.on(a).edit({"op": "configure", "archived": True})
    agent.call("present_chart", session_id="a", **CHART)
    assert own <= home(first)
    assert not own & home(second)
    assert second.call("present_chart", session_id="a", **CHART)["canvasId"] not in own
    update = {"canvas_id": b["canvas_id"], "updates": {"title": "Taken"}}
    refused(agent.attempt("update_canvas", session_id="a", **update), "UNKNOWN_ID")
    refused(second.attempt("update_canvas", canvasId=b["canvasId"], **update), "UNKNOWN_CANVAS")
    refused(agent.attempt("update_canvas", canvasId=a, session_id="b", **update), "INVALID_ARGUMENTS")
    for user in (second.token_id, "owner", "nobody"):
        refused(agent.attempt("present_chart", user_id=user, agent_id=user, **CHART), "FORBIDDEN")
    with listening(second, channel=f"user:{first.token_id}:session:b") as other:
        assert (other.hello["type"], other.hello["code"]) == ("error", "FORBIDDEN")
    with listening(first, session_id="b") as same:
        assert same.hello["canvasId"] == b["canvasId"]
    scoped = server.agent(canvasId=a)
    refused(scoped.attempt("present_chart", user_id="owner", **CHART), "FORBIDDEN")
    assert scoped.call("present_chart", **CHART)["canvasId"] == a

    service, private = server.agent(presentsTo=[first.token_id]), first.create()
    service.on(b["canvasId"]).undo(service.call("update_canvas", user_id=name, session_id="b", **update))
    refused(service.on(private).attempt("read_canvas"), "UNKNOWN_CANVAS")
    refused(service.attempt("present_chart", user_id=second.token_id, **CHART), "FORBIDDEN")
    refused(second.post("/api/tokens", {"name": "X", "kind": "agent", "presentsTo": [first.token_id]}), "FORBIDDEN")
    assert server.owner.call("present_chart", user_id=name, **CHART)["canvasId"] == default["canvasId"]


def test_a7_closing_deleting_and_retrying(server, where):
    agent, other = server.agent(), server.agent("Other")
    mine = agent.call("present_chart", **where, **CHART, requestId="once")
    assert agent.call("present_chart", **where, **CHART, requestId="once") == mine
    theirs = {"canvas_id": other.call("present_chart", **where, **CHART)["canvas_id"]}
    for tool, more in (
        ("delete_canvas_component", {}),
        ("close_canvas", {}),
        ("update_canvas", {"updates": {"data": []}}),
    ):
        refused(agent.attempt(tool, **where, **theirs, **more), "APPROVAL_REQUIRED")
    server.agent(maturity="AUTONOMOUS").call("delete_canvas_component", **where, **theirs)
    refused(other.attempt("update_canvas", **where, **theirs, updates={"title": "Late"}), "REMOVED")
    assert agent.call("close_canvas", **where)["ids"] == [mine["canvas_id"]]
    assert agent.call("get_canvas_state", **where)["states"] == []
    agent.call("update_canvas", **where, canvas_id=mine["canvas_id"], updates={"closed": False})
    assert len(agent.call("get_canvas_state", **where)["states"]) == 1

    made = agent.call("present_form", **where, form_schema=FORM)
    form = {"canvas_id": made["canvas_id"]}
    forged = {"op": "update", "id": made["canvas_id"], "submission": "1-x", "submittedBy": "human"}
    refused(agent.on(made["canvasId"]).try_edit(forged), "INVALID_FIELD")
    server.owner.call("submit_form", **where, **form, form_data=ANSWERS, agent_execution_id=made["agent_execution_id"])
    refused(agent.attempt("delete_canvas_component", **where, **form), "APPROVAL_REQUIRED")
    refused(other.attempt("close_canvas", **where, **form), "APPROVAL_REQUIRED")
    agent.call("close_canvas", **where, **form)
    assert agent.call("wait_for_form", **where, **form)["submitted_by"] == "human"


def test_a9_a_form_is_checked_and_its_values_reach_no_viewer(server, where):
    agent = server.agent()
    made = agent.call("present_form", **where, form_schema=FORM)
    canvas, form = server.owner.on(made["canvasId"]), {"canvas_id": made["canvas_id"]}
    viewer = server.user("Guest", role="viewer", canvasId=canvas.id).on(canvas)
    assert agent.call("wait_for_form", **where, **form, wait_seconds=0.01)["submitted"] is False

    wrong = {"email": "nope", "ticket": "OPS-1x", "replicas": 10, "region": "mars", "notes": 5, "extra": 1}
    answer = canvas.attempt("submit_form", **form, form_data=wrong)
    errors = {error["field"]: error["message"] for error in answer["validation_errors"]}
    assert (errors.keys(), errors["ticket"]) == ({*wrong, "agreed"}, "A ticket looks like OPS-12.")
    refused(viewer.attempt("submit_form", **form, form_data=ANSWERS), "FORBIDDEN")

    with listening(viewer) as watching, listening(canvas, canvas=canvas.id) as editing, ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.call, "wait_for_form", **where, **form)
        canvas.call("submit_form", **form, form_data=ANSWERS)
        first = waiting.result()
        assert (first["form_data"], first["submitted_by"]) == (ANSWERS | {"replicas": 3}, "human")
        assert editing.until("canvas:submit")[-1]["data"]["form_data"] == first["form_data"]
        seen = watching.until("canvas:state_change")
    assert seen[-1]["state"]["submitted"] is True
    with listening(viewer, since=0) as late:
        seen += [
            late.hello,
            viewer.export(),
            viewer.call("get_canvas_state"),
            viewer.call("read_canvas", detail="full"),
        ]
    seen += [viewer.download("svg"), Client(viewer).connect().disconnect().records()]
    seen += [stored.append.document for stored in appends(canvas)]
    assert "private@" not in repr(seen)
    refused(viewer.attempt("wait_for_form", **form), "FORBIDDEN")

    second = agent.call("submit_form", **where, **form, form_data=ANSWERS | {"replicas": 5})
    assert agent.call("wait_for_form", **where, **form)["submitted_by"] == "agent"
    assert agent.call("wait_for_form", **where, **form, since=0) == first
    assert (
        agent.call("wait_for_form", **where, **form, since=first["submission_revision"])["form_data"]["replicas"] == 5
    )
    canvas.undo(second)
    assert agent.call("wait_for_form", **where, **form) == first
    audited = server.owner.get("/api/audit", session_id=where["session_id"], tool="submit_form", outcome="ok")
    assert len(audited["calls"]) == 2

    runaway = {"fields": [{"name": "a", "validation": {"pattern": "(a+)+$"}}]}
    agent.call("update_canvas", **where, **form, updates={"form_schema": runaway})
    assert agent.call("wait_for_form", **where, **form, wait_seconds=0)["submitted"] is False
    refused(canvas.attempt("submit_form", **form, form_data={"a": "a" * 999 + "!"}), "INVALID_FORM_DATA", "format")
    canvas.call("close_canvas", **form)
    assert agent.call("wait_for_form", **where, **form, wait_seconds=100)["closed"] is True
    refused(canvas.attempt("submit_form", **form, form_data={"a": "a"}), "FORM_CLOSED")


def test_events_keep_to_their_channel_and_resume_after_a_restart(own_server):
    server, where = own_server(), {"session_id": "a:session:b"}
    agent, channel = server.agent(), "user:owner:session:a:session:b"
    with listening(agent, channel=channel) as session, listening(agent, channel="user:owner") as default:
        chart = {"canvas_id": agent.call("present_chart", **where, **CHART, title="Sales")["canvas_id"]}
        agent.call("update_canvas", **where, **chart, updates={"data": ROWS[:2]})
        agent.call("close_canvas", **where)
        agent.call("delete_canvas_component", **where, **chart)
        form = {"canvas_id": agent.call("present_form", form_schema=FORM)["canvas_id"]}
        agent.call("submit_form", **form, form_data=ANSWERS)
        told = session.until("canvas:delete")
        assert default.next()["data"]["component"] == "form"
    assert [(message["type"].removeprefix("canvas:"), message.get("data", {}).get("action")) for message in told] == [
        *(("update", "present"), ("present", "present"), ("state_change", None)),
        *(("update", "update"), ("state_change", None)),
        *(("update", "close"), ("close", "close"), ("update", "delete"), ("delete", "delete")),
    ]
    about, changed = {"component": "line_chart", **chart, **where}, {"data": ROWS[:2]}
    assert told[3]["data"] == {"action": "update", **about, "data": changed, "updates": changed}
    assert told[4]["state"]["data_points"] == ROWS[:2]

    server.restart()
    for count, cursor in enumerate([session.hello["cursor"], *(message["cursor"] for message in told[:-1])]):
        with listening(agent, channel=channel, since=cursor) as resumed:
            assert resumed.until("canvas:delete") == told[count:]
    assert agent.call("wait_for_form", **form)["form_data"]["email"] == ANSWERS["email"]
    for query in ({"since": 99}, {"since": "soon"}, {"channel": "everyone"}):
        with listening(agent, **query) as wrong:
            assert (wrong.hello["type"], wrong.hello["kind"]) == ("error", "invalid")
    with listening(agent, types="canvas:close") as revoked:
        assert revoked.hello["states"][0]["submitted"] is True
        server.owner.request("DELETE", f"/api/tokens/{agent.token_id}")
        assert revoked.next()["code"] == "UNAUTHENTICATED"
        with pytest.raises(ConnectionClosed):
            revoked.next()


def test_the_examples_run(server):
    person = server.user(role="owner")
    token = person.issue("Example", "agent").token
    settings = os.environ | {"IMPASTO_URL": server.url, "IMPASTO_TOKEN": token}
    folder = Path(__file__).parents[2] / "examples" / "present"
    commands = (["live_dashboard.py", "1"], ["two_agents.py"], ["tool_discovery.py"], ["ask_for_approval.py"])
    running = [
        subprocess.Popen([sys.executable, *command], cwd=folder, env=settings, stdout=subprocess.PIPE, text=True)
        for command in commands
    ]
    try:
        assert running[3].stdout.readline().startswith("Answer at")
        (form,) = person.call("get_canvas_state", session_id="Deploys")["states"]
        person.call("submit_form", session_id="Deploys", canvas_id=form["canvas_id"], form_data={"decision": "Hold"})
        dashboard, agents, discovery, approval = (process.communicate(timeout=100)[0] for process in running)
    finally:
        for process in running:
            process.kill()
    assert [process.returncode for process in running] == [0] * 4
    chart, tracker = person.on(dashboard.split("/c/")[1].strip()).call("get_canvas_state")["states"]
    assert (len(chart["data_points"]), tracker["status"]) == (1, "completed")
    assert agents.count("has 2 components") == 2
    assert "update_canvas:" in discovery
    assert "submit_form:" not in discovery
    assert approval == "Editor chose Hold.\n"
