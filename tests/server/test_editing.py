"""edit_canvas and the model."""

import itertools
import math

import pytest

from impasto.canvas.geometry import box_of
from tests.support.operations import box, connect, data_url, grid, on_outline, png, remove, update


def test_all_six_kinds_can_be_added_and_read(agent):
    answer = agent.edit(
        box("a", text="API"),
        {"op": "add", "id": "t", "kind": "text", "text": "Title", "x": 0, "y": -60},
        {"op": "add", "id": "l", "kind": "line", "points": [[10, 200], [110, 150]]},
        {"op": "add", "id": "f", "kind": "freehand", "points": [[0, 300], [20, 310], [40, 300]]},
        {"op": "add", "id": "i", "kind": "image", "src": data_url(png()), "x": 300, "y": 0, "width": 80},
        connect("c", "a", "i", text="shows"),
    )
    assert answer["ids"] == list("atlfic")
    read = {element["id"]: element for element in agent.call("read_canvas", detail="full")["elements"]}
    assert [element["kind"] for element in read.values()] == ["shape", "text", "line", "freehand", "image", "arrow"]
    assert read["l"]["points"] == [[10, 200], [110, 150]]
    assert (read["i"]["width"], read["i"]["height"]) == (80, 40)
    assert (read["c"]["from"], read["c"]["to"], read["c"]["text"]) == ("a", "i", "shows")


def test_a_box_with_no_size_fits_its_label_and_one_with_a_size_only_grows(agent):
    label = "A label that is far too long for one line of a small box"
    answer = agent.edit(
        {"op": "add", "id": "auto", "kind": "shape", "text": "Authentication service"}, box("fixed", 400, text=label)
    )
    elements = agent.elements()
    assert 170 < elements["auto"]["width"] < 220
    assert elements["fixed"]["width"] == 120
    assert elements["fixed"]["height"] > 120
    assert "fixed" in answer["warnings"][0]
    agent.edit(update("fixed", text="Short"), update("auto", width=300))
    agent.edit(update("auto", text="x"))
    assert (agent.elements()["fixed"]["height"], agent.elements()["auto"]["width"]) == (60, 300)


def test_elements_with_no_position_get_free_space_and_move_nothing(agent):
    agent.edit(box("hub", 300, 300))
    agent.edit(*({"op": "add", "kind": "shape", "text": f"Near {i}", "near": "hub"} for i in range(6)))
    for _ in range(3):
        agent.edit(*({"op": "add", "kind": "shape", "text": "Free " * (i % 7)} for i in range(15)))
    elements = agent.elements()
    assert (elements["hub"]["x"], elements["hub"]["y"]) == (300, 300)
    assert not any(box_of(a).touches(box_of(b)) for a, b in itertools.combinations(elements.values(), 2))
    near = [element for element in elements.values() if element["text"].startswith("Near")]
    assert all(math.dist(box_of(element).centre, (360, 330)) < 300 for element in near)


def test_an_element_with_no_room_in_a_tall_crowd_goes_just_under_it(agent):
    agent.edit(*(box(f"b{i}", i % 8 * 150, i // 8 * 100, width=120, height=80) for i in reversed(range(400))))
    agent.edit({"op": "add", "id": "new", "kind": "shape"})
    assert (agent.elements()["new"]["x"], agent.elements()["new"]["y"]) == (0, 4900 + 80 + 60)


def test_p6_arrows_follow_a_move_in_the_same_event(agent):
    agent.edit(connect("c", "a", "b"), box("a"), box("b", 400))
    before = agent.revision()
    assert agent.edit(update("b", x=100, y=500))["revision"] == before + 1
    elements = agent.elements()
    assert on_outline(elements["c"]["points"][0], elements["a"])
    assert on_outline(elements["c"]["points"][-1], elements["b"])


def test_arrows_end_on_curved_and_turned_outlines(agent):
    agent.edit(
        box("a", shape="ellipse", width=100, height=100),
        box("b", 300, 300, width=100, height=100, rotation=45),
        connect("c", "a", "b"),
    )
    start, end = agent.elements()["c"]["points"]
    assert math.dist(start, (50, 50)) == pytest.approx(50, abs=0.2)
    assert math.dist(end, (350, 350)) == pytest.approx(50, abs=0.2)


def test_bends_stay_and_an_unbound_end_stays_where_it_was(agent):
    agent.edit(
        box("a"), box("b", 400), connect("c", "a", "b", points=[[0, 0], [260, 200], [0, 0]]), connect("loop", "a", "a")
    )
    agent.edit(update("a", y=-100))
    points = agent.elements()["c"]["points"]
    assert points[1] == [260, 200]
    agent.edit(update("c", to=None))
    agent.edit(update("b", x=900))
    elements = agent.elements()
    assert elements["c"]["points"] == points
    assert all(on_outline(elements["loop"]["points"][end], elements["a"]) for end in (0, -1))


def test_p4_an_arrow_keeps_its_binding_and_route_and_reattaches_on_undo(canvas):
    canvas.edit(box("a"), box("b", 400), connect("c", "a", "b"))
    before = canvas.elements()["c"]
    removal = canvas.edit(remove("b"))
    assert canvas.elements()["c"] == before
    canvas.edit(update("a", y=300))
    canvas.undo(removal)
    elements = canvas.elements()
    assert on_outline(elements["c"]["points"][-1], elements["b"])
    assert elements["c"]["points"] != before["points"]


def test_arranging(agent):
    agent.edit(box("a", 0, 0), box("b", 130, 40), box("c", 600, 90))
    ids = ["a", "b", "c"]
    agent.edit({"op": "align", "ids": ids, "to": "bottom"}, {"op": "distribute", "ids": ids, "axis": "horizontal"})
    assert [(e["x"], e["y"]) for e in agent.elements().values()] == [(0, 90), (300, 90), (600, 90)]
    for moved, to, order in [
        ("a", "forward", "bac"),
        ("c", "back", "cba"),
        ("c", "front", "bac"),
        ("c", "backward", "bca"),
    ]:
        agent.edit({"op": "reorder", "ids": [moved], "to": to})
        assert "".join(agent.elements()) == order
    assert agent.edit({"op": "group", "id": "g", "ids": ["a", "b"]})["ids"] == ["g", "a", "b"]
    assert agent.elements()["a"]["groups"] == ["g"]
    agent.edit({"op": "ungroup", "id": "g"})
    assert agent.elements()["a"]["groups"] == []


def test_pages_boards_and_settings(agent):
    agent.edit(
        {"op": "configure", "name": "Deck", "width": 800, "height": 450},
        {"op": "add_page", "id": "two"},
        {"op": "add_board", "id": "side", "page": "two"},
        box("on-side", 950, 50, page="two"),
        box("on-primary", 10, 10, page="two"),
        {"op": "update_page", "id": "two", "name": "Second"},
        {"op": "update_board", "id": "side", "name": "Notes"},
    )
    read = agent.call("read_canvas", page="two", board="side", detail="full")
    assert (read["name"], read["pages"][1]["name"], read["boards"][0]["x"]) == ("Deck", "Second", 900)
    assert [element["id"] for element in read["elements"]] == ["on-side"]
    assert "on-side" not in agent.call("read_canvas", board="primary")["outline"]
    agent.edit({"op": "remove_board", "id": "side"})
    removal = agent.edit({"op": "remove_page", "id": "two"})
    assert agent.elements() == {}
    assert agent.try_edit({"op": "remove_page", "id": "page1"})["code"] == "INVALID_OPERATION"
    agent.undo(removal)
    assert len(agent.elements()) == 2


@pytest.mark.parametrize(
    ("operation", "code", "named"),
    [
        (update("a", x="left"), "INVALID_FIELD", "$.x"),
        (update("a", x=True), "INVALID_FIELD", "$.x"),
        (update("a", width=-1), "INVALID_FIELD", "$.width"),
        (update("a", x=10**30), "INVALID_FIELD", "$.x"),
        (update("a", colour="red"), "INVALID_FIELD", "colour"),
        (update("a", fill='red" onload="x'), "INVALID_FIELD", "not a colour"),
        (update("a", text="a\0b"), "INVALID_FIELD", "$.text"),
        (update("a", z="zz"), "INVALID_FIELD", "fractional index"),
        (update("a", kind="text"), "INVALID_FIELD", "kind"),
        (update("a", removed=True), "INVALID_FIELD", "removed"),
        (update("a", page="nowhere"), "UNKNOWN_ID", "nowhere"),
        (update("databse", x=1), "UNKNOWN_ID", "'database'"),
        (update("gone", x=1), "REMOVED", "Agent removed"),
        (connect("c", "a", "nobody"), "UNKNOWN_ID", "nobody"),
        (connect("c", "a", "c"), "INVALID_FIELD", "arrow too"),
        (box("a"), "DUPLICATE_ID", "'a'"),
        (box("gone"), "DUPLICATE_ID", "removed"),
        ({"op": "add", "kind": "ellipse"}, "UNKNOWN_KIND", 'shape "ellipse"'),
        ({"op": "add", "kind": "arrow", "from": "a"}, "INVALID_FIELD", "one end"),
        ({"op": "add", "kind": "image", "src": "a.png"}, "UNKNOWN_FILE", "data:"),
        ({"op": "add", "kind": "image", "src": data_url(png()[:60])}, "INVALID_IMAGE", "damaged"),
        (box("q\n"), "INVALID_OPERATION", "$.id"),
        ({"op": "explode"}, "INVALID_OPERATION", "explode"),
        ({"op": "remove", "id": "a", "force": True}, "INVALID_OPERATION", "force"),
    ],
)
def test_a2_one_bad_operation_refuses_the_whole_call(agent, operation, code, named):
    agent.edit(box("a"), box("database"), box("gone"), remove("gone"))
    agent.edit(box("later"))
    before = agent.export()
    answer = agent.try_edit(box("fine"), operation)
    assert (answer["ok"], answer["kind"], answer["code"]) == (False, "invalid", code)
    assert named in answer["reason"] + answer["hint"]
    assert agent.export() == before


def test_a2_nothing_done_is_never_success(agent):
    agent.edit(box("a"), box("b"))
    assert agent.try_edit(update("a", x=0))["code"] == "NOTHING_CHANGED"
    assert agent.try_edit()["code"] == "INVALID_ARGUMENTS"
    assert agent.edit(update("a", x=0), update("b", x=5))["ids"] == ["b"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b'{"operations": [', "broken"),
        (b'{"operations": [{"op": "add", "kind": "shape", "x": NaN}]}', "broken"),
        (b'{"operations": [{"op": "add", "kind": "shape", "x": 1e999}]}', "out of range"),
        (b'{"operations": [{"op": "add", "kind": "text", "text": "\\ud800"}]}', "surrogate"),
        (b'{"operations": [{"op": "add", "kind": "text", "text": "\\udc00!"}]}', "surrogate"),
        (b'{"operations": [{"op": "add", "kind": "text", "text": "\xff"}]}', "UTF-8"),
        (b'{"operations": [{"x": ' + b"[" * 50_000, "nested"),
        (b'{"operations": [{"op": "remove", "id": "a"}], "force": 1}', "force"),
        (b"[]", "object"),
    ],
    ids=range(9),
)
def test_broken_json_is_refused_with_its_cause(agent, body, named):
    response = agent.request("POST", f"/api/tools/edit_canvas?canvas={agent.id}", content=body)
    assert response.status_code == 400
    assert named in response.json()["reason"]
    assert agent.revision() == 1


def test_l6_a_write_larger_than_one_nats_message_works_and_one_past_the_limit_does_not(agent):
    assert agent.try_edit(*grid(5001))["code"] == "INVALID_ARGUMENTS"
    assert len(agent.edit(*grid(5000))["ids"]) == 5000
    assert len(agent.elements()) == 5000


def test_an_arrow_changes_page_with_both_its_ends_and_never_with_one(agent):
    agent.edit({"op": "add_page", "id": "two"}, box("a"), box("b", 400), connect("c", "a", "b", text="label"))
    for alone in ("a", "c"):
        assert "'c'" in agent.try_edit(update(alone, page="two"))["reason"]
    turn = agent.edit(update("a", page="two"), update("b", page="two"))
    assert agent.elements()["c"]["page"] == "two"
    agent.undo(turn)
    assert agent.elements()["c"]["page"] == "page1"
    assert agent.try_edit(update("c", labelAt=0), update("a", minHeight=0))["code"] == "NOTHING_CHANGED"
