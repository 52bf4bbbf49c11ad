"""Layout, routing and check_layout, through a server."""

import itertools
import json

from impasto.canvas.geometry import box_of
from tests.support.drawings import drawing
from tests.support.grpc import Grpc
from tests.support.operations import box, connect, on_outline, remove, update
from tests.support.sketch import crossings, graph, node
from tests.support.yjs import Client


def shapes(elements):
    return {key: box_of(element) for key, element in elements.items() if element["kind"] == "shape"}


def test_thirty_nodes_with_no_coordinates_take_one_call_and_undo_restores_their_routes(agent):
    operations = graph(7, 30)
    answer = agent.edit(*operations, requestId="once")
    assert (answer["revision"], len(answer["ids"]), answer["warnings"]) == (2, 75, [])
    assert agent.edit(*operations, requestId="once") == answer
    drawn = agent.elements()
    assert not any(a.touches(b) for a, b in itertools.combinations(shapes(drawn).values(), 2))
    assert crossings(drawn, shapes(drawn)) == []
    assert agent.call("check_layout")["issues"] == []
    for operation in (update("n9", x=-400), remove("n12"), {"op": "layout", "direction": "right"}):
        turn = agent.edit(operation)
        after = agent.elements()
        undo = agent.undo(turn)
        assert routes(agent.elements()) == routes(drawn)
        redo = agent.undo(undo)
        assert routes(agent.elements()) == routes(after)
        agent.undo(redo)


def routes(elements):
    return {key: element["points"] for key, element in elements.items() if element["kind"] == "arrow"}


def test_a8_a_proposal_keeps_its_layout(agent, person):
    person.edit(box("theirs"))
    anonymous = {"op": "add", "kind": "shape", "parent": "group"}
    proposal = agent.try_edit(remove("theirs"), node("group"), anonymous, node("a"), connect("e", "group", "a"))
    assert person.decide(proposal, True)["outcome"] == "accepted"
    placed = shapes(person.elements())
    assert placed["a"].y > placed["group"].bottom


def test_p6_arrows_go_round_a_box_that_a_person_drags_between_their_ends(agent, person):
    agent.edit(box("a"), box("b", 250, 300), box("c", 500), connect("e", "a", "c"))
    Client(person).connect().set("b", pos=[250, 0]).set("c", pos=[520, 10]).disconnect()
    elements = agent.elements()
    assert len(elements["e"]["points"]) > 2
    assert crossings(elements, shapes(elements)) == []
    assert on_outline(elements["e"]["points"][-1], elements["c"])


def test_an_imported_arrow_keeps_its_way_until_an_end_moves(canvas):
    items = [
        {"type": "rectangle", "id": key, "x": x, "width": 100, "height": 60}
        for key, x in zip("abc", (0, 200, 400), strict=True)
    ]
    ends = {"startBinding": {"elementId": "a"}, "endBinding": {"elementId": "c"}}
    items.append({"type": "arrow", "id": "e", "x": 100, "y": 30, "points": [[0, 0], [300, 0]], **ends})
    imported = canvas.imported(drawing(*items))
    assert imported.elements()["e"]["points"] == [[100, 30], [400, 30]]
    turn = imported.edit(update("c", x=450))
    elements = imported.elements()
    assert crossings(elements, shapes(elements)) == []
    assert on_outline(elements["e"]["points"][-1], elements["c"])
    imported.undo(turn)
    assert imported.elements()["e"]["points"] == [[100, 30], [400, 30]]


def test_check_layout_by_page_and_board_and_its_fixes_over_grpc(agent):
    answer = agent.edit(
        {"op": "add_page", "id": "two"},
        {"op": "add_board", "id": "side", "page": "two", "x": 1000},
        box("a"),
        box("b", 50, 20),
        box("dark", 1100, 100, page="two", text="Label", fill="black"),
    )
    assert [warning.split(":")[0] for warning in answer["warnings"]] == ["OVERLAP", "LOW_CONTRAST"]
    for scope, ids in (({"page": "page1"}, ["b", "a"]), ({"board": "side"}, ["dark"])):
        assert [issue["ids"] for issue in agent.call("check_layout", **scope)["issues"]] == [ids]
    assert agent.attempt("check_layout", board="sid")["code"] == "UNKNOWN_ID"
    client = Grpc(agent)
    issues = client.invoke("CheckLayout").issues
    client.invoke("EditCanvas", operations=[{"fields": dict(operation)} for issue in issues for operation in issue.fix])
    assert agent.call("check_layout")["issues"] == []


def test_a6_replies_about_a_heap_of_boxes_stay_small(agent):
    answer = agent.edit(*(box(f"{'long-name-' * 12}{i}") for i in range(400)))
    assert len(answer["warnings"]) == 11
    found = agent.call("check_layout")
    assert len(json.dumps(found)) < 20_000
    assert found["more"]["OVERLAP"] > 1_000
