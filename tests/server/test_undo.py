"""Turns, undo and redo."""

import itertools

import pytest

from tests.support.operations import box, connect, grid, on_outline, remove, update
from tests.support.yjs import Client


def test_u1_calls_that_pass_a_turn_id_on_are_undone_together(agent):
    turn = agent.edit(box("a"), turnLabel="Draw")["turnId"]
    assert agent.edit(box("b"), turnId=turn)["turnId"] == turn
    assert agent.edit(box("c"))["turnId"] != turn
    assert agent.try_edit(box("d"), turnId="invented")["code"] == "UNKNOWN_TURN"
    agent.undo(turn)
    assert list(agent.elements()) == ["c"]
    assert agent.try_edit(box("d"), turnId=turn)["code"] == "TURN_CLOSED"
    listed = agent.turns()[1]
    assert (listed["label"], listed["added"], "undoneBy" in listed) == ("Draw", 2, True)


def test_u1_a_gesture_is_a_turn_and_so_is_a_burst_of_typing(person):
    person.edit(box("a"))
    client = Client(person).connect().set("a", pos=[1, 1]).set("a", pos=[2, 2])
    client.type("a", "H").type("a", "e").type("a", "y").disconnect()
    turns = person.turns()
    assert [turn.get("fields") for turn in turns[:3]] == [["text"], ["x", "y"], ["x", "y"]]
    person.undo(turns[0]["id"])
    assert (person.elements()["a"]["text"], person.elements()["a"]["x"]) == ("", 2)


def test_u2_any_past_turn_can_be_undone_and_redone(agent):
    agent.edit(box("a"), box("b", 300), connect("c", "a", "b"))
    start = agent.elements()
    turn = agent.edit(update("a", fill="red", y=200, text="A label long enough to make it grow"), remove("b"), box("n"))
    done = agent.elements()
    agent.edit(box("later", 900))

    undo = agent.undo(turn)
    assert undo["revision"] == turn["revision"] + 2
    now = agent.elements()
    assert all(start[key].items() <= now[key].items() for key in start)
    assert set(now) == {"a", "b", "c", "later"}
    assert agent.attempt("undo_turn", turnId=turn["turnId"])["code"] == "ALREADY_UNDONE"

    redo = agent.undo(undo)
    assert done["a"].items() <= agent.elements()["a"].items()
    assert set(agent.elements()) == {"a", "c", "n", "later"}
    agent.undo(redo)
    assert agent.elements() == now


def test_u3_undo_keeps_what_later_turns_changed_or_built_on(agent, person):
    person.edit(box("old", 0, 500))
    turn = agent.edit(*(box(key, 200 * i) for i, key in enumerate(["moved", "joined", "plain", "x", "y"])))["turnId"]
    client = Client(person).connect().set("moved", pos=[7, 7])
    agent.edit(connect("labelled", "x", "y"), connect("bare", "plain", "old"), turnId=turn)
    agent.edit(update("old", fill="red", x=40, y=540), turnId=turn)
    client.settle().type("labelled", "calls").set("old", pos=[41, 540]).disconnect()
    person.edit(connect("theirs", "old", "joined"))

    kept = person.undo(turn)["kept"]
    elements = person.elements()
    assert set(elements) == {"old", "moved", "joined", "x", "y", "labelled", "theirs"}
    assert {item["id"] for item in kept} == {"old", "moved", "joined", "x", "y", "labelled"}
    assert (elements["old"]["fill"], elements["old"]["x"], elements["old"]["y"]) == ("#ffffff", 41, 540)


def test_u3_undone_turns_and_derived_fields_do_not_count(agent, person):
    person.edit(box("old"))
    turn = agent.edit(box("new", 300), connect("c", "old", "new"))
    person.undo(person.edit(update("new", x=400)))
    person.edit(update("old", y=300))
    assert person.undo(turn)["kept"] == []
    assert list(person.elements()) == ["old"]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_u3_the_order_of_undoing_makes_no_difference(canvas, order):
    canvas.edit(box("a", text="start"), box("b", 500), connect("c", "a", "b"))
    before = canvas.elements()
    turns = [
        canvas.edit(update("a", fill="red", x=10, y=10, text="start here")),
        canvas.edit(update("a", fill="green", x=20, text="begin here"), update("c", to=None)),
        canvas.edit(update("a", fill="blue", height=90, text="begin there now")),
    ]
    after = canvas.elements()
    undos = [canvas.undo(turns[index]) for index in order]
    assert all(before[key].items() <= element.items() for key, element in canvas.elements().items())
    for undo in undos:
        canvas.undo(undo)
    fields = ("fill", "x", "y", "height", "text")
    assert [canvas.elements()["a"][name] for name in fields] == [after["a"][name] for name in fields]


@pytest.mark.parametrize(
    ("start", "by_agent", "by_person", "expected"),
    [
        ("Hello", "Hello world", "Oh, Hello world!", "Oh, Hello!"),
        ("one two three", "one three", "zero one three", "zero one two three"),
        ("Cache", "Catalog", "Catalog v2", "Cache v2"),
        ("Cache", "Catalog", "Cart", "Cart"),
        ("a", "a 😀 bc", "a 😀 b語c", "a語"),
    ],
)
def test_u3_inside_a_text_undo_takes_back_only_the_turns_own_characters(
    agent, person, start, by_agent, by_person, expected
):
    person.edit(box("a", text=start, width=400))
    client = Client(person).connect()
    turn = agent.edit(update("a", text=by_agent))
    person.edit(update("a", text=by_person))
    undo = person.undo(turn)
    assert person.elements()["a"]["text"] == str(client.settle().elements["a"]["text"]) == expected
    assert undo["kept"][0]["fields"] == ["text"]
    person.undo(undo)
    assert person.elements()["a"]["text"] == by_person
    client.disconnect()


def test_p6_undo_recomputes_derived_fields(agent, person):
    person.edit(box("a"), box("b", 400), connect("c", "a", "b"))
    turn = agent.edit(update("a", y=300))
    person.edit(update("b", y=-300))
    agent.undo(turn)
    elements = agent.elements()
    assert on_outline(elements["c"]["points"][0], elements["a"])
    assert on_outline(elements["c"]["points"][-1], elements["b"])


def test_undoing_either_of_two_rival_moves_leaves_a_number_everywhere(server, person):
    person.edit(box("a"))
    clients = [Client(person, client_id=number).connect().disconnect() for number in (11, 12)]
    for client, x in zip(clients, (100, 200), strict=True):
        client.set("a", pos=[x, 0])
    for client in clients:
        client.connect()
    for turn, expected in zip(person.turns()[:2], (100, 0), strict=True):
        person.undo(turn["id"])
        assert [client.settle().elements["a"]["pos"][0] for client in clients] == [expected] * 2
    for client in clients:
        client.disconnect()


def test_a_turn_that_has_left_memory_can_still_be_joined_repeated_and_undone(agent, person):
    person.edit(box("old", text="Hello", width=300))
    first = agent.edit(update("old", text="Hello world"), box("a"), box("b"), requestId="first")
    person.edit(update("a", x=5), update("old", text="Hello world!"))
    person.edit(*grid(1000))
    for shift in range(12):
        person.edit(*(update(f"b{i}", y=-shift - 1) for i in range(1000)))
    assert agent.edit(update("old", text="Hello world"), box("a"), box("b"), requestId="first") == first
    agent.edit(box("c"), turnId=first["turnId"])
    assert agent.call("get_changes", since=2)["changes"][0]["id"] == "old"
    assert {item["id"] for item in agent.undo(first)["kept"]} == {"a", "old"}
    elements = agent.elements()
    assert (elements["old"]["text"], "a" in elements, "b" in elements, "c" in elements) == (
        "Hello!",
        True,
        False,
        False,
    )
