"""Bound arrows' routes."""

import itertools
import math
import random

import pytest

from impasto.canvas.geometry import along, box_of, distance_to
from impasto.canvas.kinds import KINDS
from impasto.canvas.routing.trip import outline_of
from tests.support.operations import box, connect, grid, on_outline, remove, update
from tests.support.sketch import SHAPES, Sketch, crossings, graph

PATHS = pytest.mark.parametrize("path", ["straight", "curved", "elbow"])


def through(sketch):
    elements = sketch.elements()
    return crossings(elements, {key: box_of(e) for key, e in elements.items() if e["kind"] == "shape"})


def points(sketch, key):
    return sketch.elements()[key]["points"]


def is_square(route):
    return all(abs(a[0] - b[0]) < 0.02 or abs(a[1] - b[1]) < 0.02 for a, b in itertools.pairwise(route))


@PATHS
def test_a_move_reroutes_the_arrows_that_it_blocks_or_frees_and_no_others(path):
    row = [box("a"), box("b", 250, 300), box("c", 500), box("d", 0, 500), box("e", 500, 500)]
    sketch = Sketch(*row, connect("ac", "a", "c", path=path), connect("de", "d", "e", path=path))
    clear = points(sketch, "ac")
    assert len(clear) == 2
    changes = sketch.edit(update("b", y=0))
    assert changes.keys() == {"b", "ac"}
    assert changes["ac"].authored() == []
    route, elements = points(sketch, "ac"), sketch.elements()
    assert through(sketch) == []
    assert on_outline(route[0], elements["a"])
    assert on_outline(route[-1], elements["c"])
    assert is_square(route) or path != "elbow"
    assert sketch.edit(remove("b")).keys() == {"b", "ac"}
    assert points(sketch, "ac") == clear


@PATHS
def test_bends_stay_and_the_legs_between_them_go_round(path):
    sketch = Sketch(box("a"), box("b", 600), connect("e", "a", "b", path=path, waypoints=[[60, 400], [660, 400]]))
    sketch.edit(box("wall", 300, 370), update("b", y=-50))
    assert [point for point in points(sketch, "e") if point in ([60, 400], [660, 400])] == [[60, 400], [660, 400]]
    assert through(sketch) == []
    sketch.edit(update("e", y=sketch.elements()["e"]["y"] + 10))
    assert sketch.elements()["e"]["waypoints"] == [[60, 410], [660, 410]]


@PATHS
@pytest.mark.parametrize("place", [(400, 0), (0, 300), (350, 260)])
def test_parallel_arrows_and_their_labels_keep_apart(path, place):
    sketch = Sketch(box("a"), box("b", *place), connect("one", "a", "b", path=path, text="request"))
    sketch.edit(connect("two", "b", "a", path=path, text="reply"), connect("three", "a", "b", path=path))
    middles = [along(points(sketch, key), 0.5) for key in ("one", "two", "three")]
    assert all(math.dist(a, b) >= 12 for a, b in itertools.combinations(middles, 2))
    assert sketch.issues() == []


@pytest.mark.parametrize("path", ["straight", "elbow"])
@pytest.mark.parametrize(
    ("shape", "fields"),
    [
        ("star", {"innerRadius": 0.9}),
        ("polygon", {"sides": 3}),
        ("polygon", {"vertices": [[0, 0], [0.8, 0.5], [0, 1]]}),
        ("polygon", {"vertices": [[0, 0], [0.3, 0], [0, 1]]}),
    ],
)
def test_an_arrow_follows_an_end_that_gets_other_corners(path, shape, fields):
    sketch = Sketch(
        box("a", shape=shape, width=200, height=200), box("b", 500, 200), connect("ba", "b", "a", path=path)
    )
    sketch.edit(update("a", **fields))
    assert distance_to(points(sketch, "ba")[-1], outline_of(sketch.canvas.elements["a"])) < 0.1


def test_loops_take_free_sides():
    sketch = Sketch(box("a"), box("beside", 140), *(connect(f"e{i}", "a", "a", text=f"loop {i}") for i in range(3)))
    sketch.edit(update("a", y=5), update("beside", y=5))
    for i in range(3):
        assert all(on_outline(points(sketch, f"e{i}")[end], sketch.elements()["a"]) for end in (0, -1))
    assert sketch.issues() == []


def test_containers_sketches_and_arrows_that_opt_out_cause_no_detour():
    sketch = Sketch(
        box("holder", -20, -20, width=300, height=100),
        box("a"),
        box("b", 700),
        {"op": "add", "kind": "line", "points": [[400, -100], [420, 100]]},
        box("hidden", 500, hidden=True),
        connect("ab", "a", "b"),
    )
    assert len(points(sketch, "ab")) == 2
    sketch.edit(update("hidden", hidden=False))
    assert len(points(sketch, "ab")) > 2
    sketch.edit(update("ab", avoid=False))
    assert len(points(sketch, "ab")) == 2


def test_a_free_elbow_arrow_is_square():
    sketch = Sketch({"op": "add", "id": "e", "kind": "arrow", "points": [[0, 0], [200, 80]], "path": "elbow"})
    sketch.edit(update("e", x=10))
    assert points(sketch, "e") == [[10, 0], [110, 0], [110, 80], [210, 80]]
    sketch.edit(update("e", path="straight"))
    assert points(sketch, "e") == [[10, 0], [210, 80]]


def test_a_diagram_that_is_moved_whole_keeps_its_routes():
    sketch = Sketch(*graph(5, 20))
    before = sketch.elements()
    sketch.edit(*(update(key, x=e["x"] + 70, y=e["y"] - 30) for key, e in before.items() if e["kind"] == "shape"))
    for key, element in sketch.elements().items():
        if element["kind"] == "arrow":
            shifted = [value for x, y in before[key]["points"] for value in (x + 70, y - 30)]
            assert list(itertools.chain(*element["points"])) == pytest.approx(shifted, abs=0.03)


@pytest.mark.parametrize("path", ["straight", "elbow"])
def test_arrows_find_their_way_across_a_full_grid(path):
    chance = random.Random(path)
    ends = [(chance.randrange(2000), chance.randrange(2000)) for _ in range(10)]
    sketch = Sketch(*grid(2000))
    for i, (a, b) in enumerate(ends):
        sketch.edit(connect(f"e{i}", f"b{a}", f"b{b}", path=path))
    assert through(sketch) == []


@pytest.mark.parametrize("seed", range(6))
def test_p6_any_edit_gives_routes_that_can_be_stored(seed):
    chance = random.Random(seed)

    def number():
        return chance.choice([0, 0, 1e-9, 50, 100, -1e9, 1e9, *(chance.uniform(-400, 400) for _ in range(12))])

    def shape():
        size = {name: abs(number()) for name in ("width", "height")}
        return {
            "x": number(),
            "y": number(),
            **size,
            "rotation": chance.choice([0, 0, 45]),
            "shape": chance.choice(SHAPES),
        }

    def course():
        return {
            "path": chance.choice(["straight", "curved", "elbow"]),
            "waypoints": [[number(), number()] for _ in range(chance.choice([0, 0, 0, 1, 3]))],
            "text": chance.choice(["", "label"]),
            "toAnchor": chance.choice([[0.5, 0.5], [0, 1]]),
        }

    names = [f"b{i}" for i in range(6)]
    sketch = Sketch(*(box(name, **shape()) for name in names))
    for step in range(25):
        arrow = connect(f"e{step}", chance.choice(names), chance.choice(names), **course())
        loosened = [update(f"e{chance.randrange(step)}", to=None)] if step % 5 == 4 else []
        sketch.edit(arrow, update(chance.choice(names), **shape()), *loosened)
    sketch.issues()
    sketch.edit(remove(names[0]), {"op": "layout", "mode": ["layered", "tree", "grid"][seed % 3]})
    for element in sketch.canvas.elements.values():
        if element["kind"] == "arrow":
            assert len(element["points"]) >= 2
            assert all(math.isfinite(value) for point in element["points"] for value in point)
            KINDS["arrow"].schema.check({"labelAt": element.get("labelAt")})
