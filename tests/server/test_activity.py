"""What the editor's undo keys choose, and what it is told of agents."""

import json

from tests.support.operations import box, remove, update
from tests.support.server import eventually
from tests.support.yjs import Client


def step(user, direction, instance=""):
    answer = user.post(f"/api/canvases/{user.id}/steps?instance={instance}", {"direction": direction})
    return answer["turn"]["label"] if answer["ok"] else answer["code"]


def test_the_keys_walk_through_own_and_agents_turns_and_pass_over_other_people(canvas, person, agent):
    drawn = agent.edit(box("a"), turnLabel="agent")
    person.edit(box("b", 200), turnLabel="mine")
    canvas.edit(box("c", 400), turnLabel="theirs")
    agent.edit(box("d", 600), turnId=drawn["turnId"])
    person.call("add_comment", x=0, y=0, text="No edit")
    traceless = person.edit(box("e"), turnLabel="traceless")
    for x in range(1, 120):
        person.edit(update("e", x=x), turnId=traceless["turnId"])
    person.edit(remove("e"), turnId=traceless["turnId"])

    assert [step(person, "undo") for _ in range(3)] == ["agent", "mine", "NOTHING_CHANGED"]
    assert set(canvas.elements()) == {"c"}
    assert (step(canvas, "redo"), step(person, "redo", "another-browser")) == ("NOTHING_CHANGED", "NOTHING_CHANGED")
    assert [step(person, "redo") for _ in range(3)] == ["mine", "agent", "NOTHING_CHANGED"]
    assert step(person, "undo", "another-browser") == "agent"

    person.edit(update("b", x=250), turnLabel="move")
    assert step(person, "undo") == "move"
    person.edit(update("b", y=50), turnLabel="new edit")
    assert step(person, "redo") == "NOTHING_CHANGED"


def test_a_turn_that_was_wholly_overwritten_does_not_block_the_keys(canvas, person):
    person.edit(box("a"), turnLabel="first")
    canvas.edit(box("b", 200))
    person.edit(update("b", x=300), turnLabel="overwritten")
    canvas.edit(update("b", x=400))
    assert [step(person, "undo"), step(person, "undo")] == ["overwritten", "first"]
    assert {key: element["x"] for key, element in canvas.elements().items()} == {"b": 400}
    assert [step(person, "redo"), step(person, "redo")] == ["first", "overwritten"]


def test_a9_only_editors_get_a_turns_calls_and_only_people_have_keys(server, person, agent):
    turn = agent.edit(box("a"))["turnId"]
    agent.edit(box("b", 200, text="x" * 20_000), turnId=turn)
    path = f"/api/canvases/{person.id}/turns/{turn}"
    details = person.get(path)
    first, second = details["calls"]
    assert details["ids"] == ["a", "b"]
    assert json.loads(first["arguments"])["operations"] == [box("a")]
    assert (first["tool"], json.loads(first["result"])["ids"]) == ("edit_canvas", ["a"])
    assert second["arguments"].endswith("x…")
    assert person.get(path + "x")["code"] == "UNKNOWN_TURN"
    viewer = server.user("Viewer", role="viewer").on(person)
    assert {viewer.get(path)["code"], step(viewer, "undo"), step(agent, "undo")} == {"FORBIDDEN"}


def test_browsers_hear_of_an_agent_that_reaches_the_canvas_and_of_no_other(server, person, agent):
    watcher = Client(person, "notices=1").connect()
    outsider = server.agent("Outsider", canvasId=server.owner.create().id).on(person)
    assert not outsider.attempt("read_canvas")["ok"]
    person.edit(box("a"))
    agent.edit(box("b", 200))
    [notice] = eventually(lambda: [notice for notice in watcher.settle().notices if notice["type"] == "agent"])
    assert (notice["actor"]["name"], notice["ids"], notice["waiting"]) == ("Agent", ["b"], False)
    watcher.disconnect()
