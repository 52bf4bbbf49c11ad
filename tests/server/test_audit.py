import json
import uuid

from tests.support.operations import box, grid
from tests.support.server import cli


def calls(user, /, **filters):
    answer = user.get("/api/audit", **filters)
    assert answer["ok"], answer
    return answer["calls"]


def tools(user, /, **filters):
    return [call["tool"] for call in calls(user, **filters)]


def test_every_call_is_found_by_each_filter_at_once(server, canvas, agent, person):
    student, owner = server.agent("Pupil\u202e", maturity="STUDENT").on(canvas), server.owner
    agent.edit(box("a"), agentId="left")
    person.call("read_canvas")
    student.attempt("call_tool", name="edit_canvas", arguments={"operations": grid(100)})
    agent.edit(*grid(2_000))

    large, refused, read, edit, created = calls(owner, canvasId=canvas.id)
    assert (large["ok"], large["actor"]["kind"], large["revision"]) == (True, "agent", 3)
    assert (refused["tool"], refused["ok"], refused["code"]) == ("edit_canvas", False, "FORBIDDEN")
    assert (read["actor"]["name"], read["actor"]["kind"], created["tool"]) == ("Designer", "human", "create_canvas")
    assert json.loads(edit["arguments"])["operations"] == [box("a")]

    here = {"canvasId": canvas.id}
    assert calls(owner, **here, agent="left") == [edit]
    assert calls(owner, agent=agent.token_id) == [large, edit]
    assert calls(owner, **here, agent="Designer") == []
    assert calls(owner, **here, user="Designer") == calls(owner, user=person.token_id) == [read]
    assert calls(owner, **here, outcome="refused") == [refused]
    assert calls(owner, **here, tool="read_canvas") == [read]
    assert calls(owner, **here, since=read["time"], until=large["time"])[-1]["time"] == read["time"]
    assert (len(calls(owner, **here, since="1h")), calls(owner, **here, until="1H")) == (5, [])

    paged, cursor = [], {}
    while cursor is not None:
        page = owner.get("/api/audit", **here, limit=2, **cursor)
        paged, cursor = paged + page["calls"], {"cursor": page["nextCursor"]} if "nextCursor" in page else None
    assert paged == [large, refused, read, edit, created]

    listed = cli(server.path, "audit", "--canvas", canvas.id, "--refused").stdout
    assert "takes SUPERVISED" in listed
    assert "Pupil\\u202e" in listed
    assert json.loads(cli(server.path, "audit", "--agent", student.token_id, "--json").stdout) == refused


def test_a_session_is_found_even_when_its_call_was_refused_and_its_arguments_cut(server):
    session, agent = uuid.uuid4().hex, server.agent(maturity="STUDENT")
    agent.call("present_markdown", user_id="owner", session_id=session, content="# Hello")
    fields = [{"name": f"f{n}", "label": "Field", "type": "text"} for n in range(60)]
    assert not agent.attempt("present_form", user_id="owner", session_id=session, form_schema={"fields": fields})["ok"]
    assert tools(server.owner, session_id=session, user="owner") == ["present_form", "present_markdown"]


def test_the_audit_shows_no_one_more_than_they_reach(server, canvas):
    first, second = server.user("First", role="owner"), server.user("Second")
    own = first.create()
    own_agent = first.issue("Audited", "agent")
    own_agent.call("list_canvases", query="private words")
    own_agent.on(own).edit(box("a"))
    assert tools(first, agent="Audited") == ["edit_canvas", "list_canvases"]
    assert tools(second, agent="Audited") + tools(second, user="First") == []
    assert second.get("/api/audit", canvasId=own.id)["code"] == "UNKNOWN_CANVAS"
    assert {call["canvasId"] for call in calls(server.user(canvasId=canvas.id))} == {canvas.id}
    assert server.user(role="viewer").get("/api/audit")["code"] == "FORBIDDEN"

    for bad in ({"since": "yesterday"}, {"outcome": "fine"}, {"sesion": "a"}, {"cursor": "x"}, {"tool": "a\x00"}):
        assert server.owner.get("/api/audit", **bad)["code"] == "INVALID_ARGUMENTS", bad
