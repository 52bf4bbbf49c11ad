"""Laying out elements that have no position."""

import itertools
import math

import pytest

from impasto.canvas.geometry import box_of
from impasto.canvas.refusal import Refusal
from tests.support.operations import box, connect, update
from tests.support.sketch import Sketch, crossings, graph, node

FAMILY = [("root", "a"), ("root", "b"), ("a", "a1"), ("a", "a2"), ("b", "b1")]


def family():
    names = dict.fromkeys(name for pair in FAMILY for name in pair)
    return [*map(node, names), *(connect(f"{a}-{b}", a, b) for a, b in FAMILY)]


def boxes(sketch):
    return {key: box_of(element) for key, element in sketch.elements().items() if element["kind"] != "arrow"}


@pytest.mark.parametrize("seed", range(50))
def test_seeded_graphs_have_no_overlap_no_clipped_label_and_no_arrow_through_a_box(seed):
    operations = graph(seed, 10 + seed * 90 // 49, containers=seed % 4)
    direction = [None, "right", "up", "left", "down"][seed % 5]
    sketch = Sketch(*operations, *([{"op": "layout", "direction": direction}] if direction else []))
    placed = boxes(sketch)
    leaves = {key: place for key, place in placed.items() if key.startswith("n")}
    assert not any(a.touches(b) for a, b in itertools.combinations(leaves.values(), 2))
    assert crossings(sketch.elements(), leaves) == []
    for operation in operations:
        if "parent" in operation:
            assert placed[operation["parent"]].encloses(placed[operation["id"]])
    assert [issue for issue in sketch.issues() if issue["code"] != "NEAR_MISS"] == []


@pytest.mark.parametrize("mode", ["layered", "tree"])
@pytest.mark.parametrize(
    ("direction", "axis", "sign"), [("down", 1, 1), ("up", 1, -1), ("right", 0, 1), ("left", 0, -1)]
)
def test_arrows_run_in_the_direction_asked_for(mode, direction, axis, sign):
    sketch = Sketch(*family(), {"op": "layout", "mode": mode, "direction": direction})
    placed = boxes(sketch)
    assert all(sign * (placed[b].centre[axis] - placed[a].centre[axis]) > 100 for a, b in FAMILY)
    assert sketch.issues() == []


def test_a_tree_can_grow_both_ways_and_takes_cycles():
    sketch = Sketch(*family(), connect("back", "b1", "root"), {"op": "layout", "mode": "tree", "direction": "outward"})
    placed = boxes(sketch)
    assert placed["b1"].right < placed["b"].x < placed["root"].x < placed["a"].x < placed["a1"].x
    assert sketch.issues() == []


@pytest.mark.parametrize(
    ("options", "columns", "rows"),
    [({"mode": "row"}, 6, 1), ({"mode": "column"}, 1, 6), ({"mode": "grid", "columns": 2}, 2, 3)],
)
def test_grids_rows_and_columns_leave_room_for_labels(options, columns, rows):
    nodes = [node(f"n{i}", "word " * (1 + 3 * i)) for i in range(6)]
    sketch = Sketch(
        *nodes, connect("e", "n0", "n1", text="a rather long label"), {"op": "layout", "x": 50, "y": 70, **options}
    )
    placed = boxes(sketch).values()
    assert [len({place.centre[axis] for place in placed}) for axis in (0, 1)] == [columns, rows]
    assert (round(min(place.x for place in placed)), round(min(place.y for place in placed))) == (50, 70)
    assert sketch.issues() == []


def test_a_page_is_laid_out_again_with_its_containers_and_what_lies_on_its_shapes():
    sketch = Sketch(
        {"op": "add", "id": "heading", "kind": "text", "text": "Heading", "x": 0, "y": -100},
        box("holder", 0, 0, width=400, height=300, text="Backend"),
        box("a", 20, 20),
        box("b", 100, 50),
        box("c", 600, 0),
        {"op": "add", "id": "caption", "kind": "text", "text": "On c", "x": 610, "y": 10},
        connect("ab", "a", "b", waypoints=[[900, 900]]),
        connect("bc", "b", "c"),
    )
    assert "heading" not in sketch.edit({"op": "layout"})
    placed = boxes(sketch)
    assert all(placed["holder"].encloses(placed[key]) for key in "ab")
    assert placed["c"].y > placed["holder"].bottom
    assert (placed["caption"].x - placed["c"].x, placed["caption"].y - placed["c"].y) == (10, 10)
    assert sketch.issues() == []
    assert sketch.edit({"op": "layout"}) == {}


def test_adding_to_a_drawing_finds_room_near_the_neighbours_and_moves_nothing():
    sketch = Sketch(*graph(3, 20))
    for step in range(8):
        before = boxes(sketch)
        more = [node(f"m{step}"), connect(f"mm{step}", f"new{step}", f"m{step}")] if step % 2 else []
        sketch.edit(
            node(f"new{step}"), connect(f"to{step}", f"n{step + 12}", f"new{step}", text="a longer label"), *more
        )
        after = boxes(sketch)
        assert before.items() <= after.items()
        assert math.dist(after[f"new{step}"].centre, after[f"n{step + 12}"].centre) < 900
    assert [issue for issue in sketch.issues() if issue["code"] != "NEAR_MISS"] == []


def test_a_container_takes_more_children_and_grows_to_where_there_is_room():
    sketch = Sketch(node("list", "Backlog"), *(node(f"n{i}", parent="list") for i in range(3)))
    sketch.edit(box("below", 0, boxes(sketch)["list"].bottom + 30, width=400))
    for i in range(3, 6):
        assert sketch.edit(node(f"n{i}", parent="list")).keys() <= {f"n{i}", "list"}
    placed = boxes(sketch)
    assert all(placed["list"].encloses(placed[f"n{i}"]) for i in range(6))
    assert not placed["list"].touches(placed["below"])
    assert sketch.issues() == []


def test_later_operations_see_where_earlier_elements_went():
    sketch = Sketch(
        *family(), update("a2", y=900), node("lone", x=-500), {"op": "align", "ids": ["a", "a2"], "to": "left"}
    )
    placed = boxes(sketch)
    assert (placed["a2"].y, placed["a2"].x, placed["lone"].x) == (900, placed["a"].x, -500)


def test_a_graph_too_large_for_layers_becomes_a_tree_unless_layers_were_asked_for():
    operations = graph(1, 600, edges_per_node=0, labelled=0)
    with pytest.raises(Refusal, match="at most 500"):
        Sketch(*operations, {"op": "layout"})
    assert all(warning.startswith("NEAR_MISS") for warning in Sketch(*operations).warnings)


@pytest.mark.parametrize(
    ("operations", "named"),
    [
        ([{"op": "layout"}], "nothing to lay out"),
        ([node("a"), {"op": "layout", "direction": "outward"}], "tree"),
        ([node("a"), {"op": "layout", "mode": "circle"}], "mode"),
        ([node("a", parent="nobody")], "nobody"),
        ([node("t", kind="text"), node("a", parent="t")], "not a shape"),
        ([node("a"), connect("e", "a", "nobody"), {"op": "layout"}], "nobody"),
        ([node("n0"), *(node(f"n{i + 1}", parent=f"n{i}") for i in range(40))], "nest"),
        ([node("a"), {"op": "add_page", "id": "p"}, node("b", page="p"), {"op": "layout"}], "pages"),
    ],
)
def test_bad_layouts_are_refused_with_the_cause(operations, named):
    with pytest.raises(Refusal, match=named):
        Sketch(*operations)
