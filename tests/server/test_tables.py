"""Tables: plain rows for agents, a field for each cell in Yjs."""

import json
import random

from impasto.canvas.grid import fields_for_rows, rows_of
from tests.support.operations import picture, update
from tests.support.stores import eventually_projected
from tests.support.yjs import Client

ROWS = [["Part", "Count"], ["Bolt", "4"], ["Nut", "8"]]


def table(rows=ROWS, **fields):
    return {"op": "add", "id": "t", "kind": "table", "rows": rows, **fields}


def rows(user):
    return user.call("read_canvas", ids=["t"], detail="full")["elements"][0]["rows"]


def test_agents_write_read_and_find_plain_rows(server, agent):
    agent.edit(table([["Part", "Count", "Stocked"], ["Flange 法兰", 4, True], ["Nut", 2.5]]))
    assert rows(agent) == [["Part", "Count", "Stocked"], ["Flange 法兰", "4", "true"], ["Nut", "2.5", ""]]
    assert not [name for name in agent.elements()["t"] if ":" in name]
    assert "Flange" in agent.call("read_canvas", query="FLANGE")["outline"]
    eventually_projected(server)
    assert agent.id in [found["canvasId"] for found in agent.call("list_canvases", query="法兰")["canvases"]]

    before = agent.elements()["t"]
    answer = agent.edit(update("t", cells={"a3": "A nut with a name so long that it cannot stay on one line of it"}))
    after = agent.elements()["t"]
    assert after["width"] > before["width"]
    assert after["height"] > before["height"]
    changes = agent.call("get_changes", since=answer["revision"] - 1)["changes"]
    assert list(changes[0]["fields"]["cells"]) == ["A3"]

    assert len(picture(agent.call("get_canvas_snapshot")).getcolors(100_000)) > 50
    assert b"Flange" in agent.download("svg")
    exported = json.loads(agent.download("excalidraw"))["elements"]
    assert {"Part", "Flange 法兰", "2.5"} <= {item.get("originalText") for item in exported}


def test_a6_a_long_table_is_read_in_pages(agent):
    long = [[f"{row} {column} {'字' * 20}" for column in range(5)] for row in range(120)]
    agent.edit(table(id="before"), table([*long, ["x" * 2000] * 5, ["字" * 2000] * 5]), table(id="after"))
    read, cursor = [], "0"
    while cursor:
        page = agent.call("read_canvas", detail="full", cursor=cursor)
        assert len(json.dumps(page, ensure_ascii=False).encode()) < 20_000
        read, cursor = read + page["elements"], page.get("nextCursor")
    assert [row for part in read for row in part["rows"]][:124] == [*ROWS, *long, ["x" * 2000] * 5]
    assert (read[-2]["firstRow"], read[-2]["truncated"], read[-1]["rows"]) == (122, ["rows"], ROWS)
    assert len(json.dumps(agent.call("get_changes", since=0))) < 20_000


def test_bad_tables_are_refused_with_the_cause(agent, person):
    agent.edit(table())
    for operation, cause in [
        (table(None, id="u"), "needs rows"),
        (table([], id="u"), "`rows`"),
        (table([[{"a": 1}]], id="u"), "`rows`"),
        (table([["x"] * 27], id="u"), "26 columns"),
        (table([["x"]] * 501, id="u"), "500 rows"),
        (update("t", cells={"C1": "x"}), "no cell 'C1'"),
        (update("t", cells={"A1": "x" * 2001}), "2,000 characters"),
        (update("t", text="x"), "no text of its own"),
    ]:
        assert cause in agent.try_edit(operation)["reason"]
    for fields in ({"cell:1:1": 5}, {"row:9": "!"}, {"rows": [["x"]]}, {f"column:c{n}": "a5" for n in range(30)}):
        Client(person).connect().set("t", **fields).disconnect()
        assert rows(agent) == ROWS


def test_p1_cells_and_rows_edited_at_once_all_hold(agent, person, canvas):
    agent.edit(table())
    one, other = (Client(user).connect().disconnect() for user in (person, canvas))
    one.set("t", **{"cell:2:2": "5", "row:x": "a9", "cell:x:1": "Washer"})
    other.set("t", **{"cell:3:1": "Wing nut", "row:y": "a9", "cell:y:1": "Screw"})
    agent.edit(
        update("t", rows=[["Part", "Size", "Count"], ["Pin", "M2", "1"], ["Bolt", "M6", "4"], ["Nut", "M6", "8"]])
    )
    one.connect().disconnect()
    other.connect().disconnect()
    merged = [["Pin", "M2", "1"], ["Bolt", "M6", "5"], ["Wing nut", "M6", "8"], ["Washer", "", ""], ["Screw", "", ""]]
    assert rows(agent)[1:] == merged
    wanted = [*rows(agent)[:-1], ["Between equals", "", ""], merged[-1]]
    agent.edit(update("t", rows=wanted))
    assert rows(agent) == wanted


def test_u3_undo_keeps_what_others_typed_in_a_table(agent, person):
    agent.edit(table())
    turn = agent.edit(update("t", rows=[["Part", "Count"], ["Bolt", "40"], ["Nut", "80"], ["Pin", "1"], ["Rod", "2"]]))
    Client(person).connect().set("t", **{"cell:3:2": "9", "cell:4:2": "7"}).disconnect()
    undone = person.undo(turn)
    assert rows(agent) == [["Part", "Count"], ["Bolt", "4"], ["Nut", "9"], ["", "7"]]
    assert undone["kept"]
    person.undo(undone)
    assert rows(agent) == [["Part", "Count"], ["Bolt", "40"], ["Nut", "9"], ["Pin", "7"], ["Rod", "2"]]


def test_a3_a7_an_agent_neither_overwrites_nor_empties_a_persons_cells(agent, person):
    seen = agent.edit(table())["revision"]
    agent.edit(update("t", rows=ROWS[:2]))
    Client(person).connect().set("t", **{"cell:2:2": "5"}).disconnect()
    assert agent.try_edit(update("t", cells={"B2": "6"}), expectedRevision=seen)["code"] == "CONFLICT"
    for fields in ({"cells": {"B2": " "}}, {"rows": ROWS[:1]}, {"rows": [["Part"], ["Bolt"]]}, {"color": "none"}):
        assert agent.try_edit(update("t", **fields))["code"] == "APPROVAL_REQUIRED"
    agent.edit(update("t", rows=[["Part", "Count"], ["Stud", "5"], ["Pin", "1"]]))


def test_any_rows_written_over_any_others_read_back():
    chance, record = random.Random(4), {}
    for _ in range(300):
        width = chance.randint(1, 5)
        wanted = [[chance.choice(["", "a", "b"]) for _ in range(width)] for _ in range(chance.randint(1, 6))]
        record |= fields_for_rows(record, wanted)
        assert rows_of(record) == wanted
        assert fields_for_rows(record, wanted) == {}
