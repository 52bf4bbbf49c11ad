"""Layout issues, their fixes, and the warnings of a write."""

import random

import pytest

from tests.support.operations import box, connect, update
from tests.support.sketch import Sketch


def text(element_id, x, y, words="Some words", **fields):
    return {"op": "add", "id": element_id, "kind": "text", "x": x, "y": y, "text": words, **fields}


ROW = [box("a"), box("b", 250), box("c", 500)]
BOARD = {"op": "add_board", "id": "board", "x": 0, "y": 0, "width": 400, "height": 300}
FAULTS = [
    ("OVERLAP", "ab", [box("a"), box("b", 60, 30)]),
    ("OVERLAP", "ab", [box("a"), box("b")]),
    ("OVERLAP", "ab", [box("a", 20, 20), box("b", width=300, height=200)]),
    ("OVERLAP", "ab", [text("a", 0, 0), text("b", 30, 10)]),
    ("OVERLAP", "ab", [box("a", width=200), text("b", 120, 10)]),
    ("OVERLAP", "ae", [box("a"), box("b", 150, height=10, y=25), connect("e", "a", "b", text="a long label here")]),
    ("TEXT_CLIPPED", "a", [box("a", width=60, text="Authentication")]),
    ("TEXT_CLIPPED", "a", [box("a", shape="diamond", text="Authentication")]),
    ("TEXT_CLIPPED", "a", [text("a", 0, 0, "Authentication", width=50)]),
    ("TEXT_COVERED", "ab", [box("a", width=300, height=200, text="Title"), box("b", 90, 70)]),
    ("ARROW_THROUGH", "be", [*ROW, connect("e", "a", "c", avoid=False)]),
    ("ARROW_THROUGH", "be", [*ROW, connect("e", "a", "c", waypoints=[[300, 30]])]),
    ("ARROW_THROUGH", "be", [box("b", 250), {"op": "add", "id": "e", "kind": "arrow", "points": [[0, 30], [600, 30]]}]),
    ("CROSSES_BOARD", "a", [BOARD, box("a", 320, 270)]),
    ("CROSSES_BOARD", "a", [{"op": "configure", "width": 400, "height": 300}, box("a", -30, 20)]),
    ("TIGHT_SPACING", "ab", [box("a"), box("b", 123)]),
    ("NEAR_MISS", "ab", [box("a"), box("b", 180, 3)]),
    ("LOW_CONTRAST", "a", [box("a", text="Label", fill="navy")]),
    ("LOW_CONTRAST", "a", [text("a", 0, 0, color="rgba(0, 0, 0, 0.2)")]),
    ("LOW_CONTRAST", "b", [box("a", width=300, fill="hsl(220, 50%, 15%)"), text("b", 20, 10)]),
]


@pytest.mark.parametrize(("code", "ids", "operations"), FAULTS)
def test_an_issue_is_warned_of_and_its_fix_mends_it(code, ids, operations):
    sketch = Sketch(*operations)
    assert any(warning.startswith(code) for warning in sketch.warnings)
    issue = next(issue for issue in sketch.issues() if set(issue["ids"]) == set(ids))
    assert issue["code"] == code
    sketch.edit(*issue["fix"])
    assert sketch.issues() == []


@pytest.mark.parametrize(
    "operations",
    [
        [box("a", width=200), text("label", 20, 15)],
        [box("a", width=200), text("label", -50, 15, width=300, align="center")],
        [box("holder", width=400, height=300, text="Title", verticalAlign="top"), box("child", 2, 100)],
        [box("a", 20, 20), box("ring", width=200, height=100, fill="none")],
        [box("a"), box("b", 120), box("c", 0, 60)],
        [box("a", shape="ellipse"), box("b", 110, 52, shape="ellipse")],
        [box("a"), box("badge", 100, -10), {"op": "group", "ids": ["a", "badge"]}],
        [box("a"), box("b", 10, 10, hidden=True), {"op": "add", "kind": "line", "points": [[-9, -9], [200, 99]]}],
        [box("a", text="订单服务网关订单服务网关"), box("b", 300, text="well-known/long-hyphen-name")],
        [box("a", width=300, fill="navy"), text("b", 20, 10, color="white")],
    ],
)
def test_what_is_drawn_so_on_purpose_is_no_issue(operations):
    assert Sketch(*operations).issues() == []


def test_a_write_warns_only_of_what_it_brought_in():
    sketch = Sketch(box("a"), box("b", 60, 30), box("c", 400))
    sketch.edit(update("b", x=70, fill="pink"))
    assert sketch.warnings == []
    sketch.edit(update("b", x=350))
    assert sketch.warnings == ["OVERLAP: c overlaps b."]


@pytest.mark.parametrize("seed", range(4))
def test_all_the_fixes_can_be_sent_in_one_call(seed):
    chance = random.Random(seed)
    sketch = Sketch(*(box(f"b{i}", chance.randrange(700), chance.randrange(400), text="Box") for i in range(16)))
    mended = [issue for issue in sketch.issues() if "fix" in issue]
    assert len(mended) > 3
    sketch.edit(*(operation for issue in mended for operation in issue["fix"]))
    left = {(issue["code"], *sorted(issue["ids"])) for issue in sketch.issues()}
    assert not left & {(issue["code"], *sorted(issue["ids"])) for issue in mended}
    for _ in range(3):
        sketch.edit(*(operation for issue in sketch.issues() for operation in issue.get("fix", ())))
    assert [issue for issue in sketch.issues() if issue["code"] == "OVERLAP"] == []
