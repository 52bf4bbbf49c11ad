"""/sync: merging, refusing and presence."""

import pycrdt
import pytest

from impasto.sync.update import STRING, decode_update
from impasto.sync.wire import block, number
from tests.fuzz.replicas import forged
from tests.support.operations import box, connect, grid, on_outline, remove, update
from tests.support.server import eventually
from tests.support.stores import appends, events
from tests.support.yjs import UPDATE, Client, NodeClient


def test_a_hand_edit_is_an_event_with_its_author_and_its_arrows_follow(agent, person):
    agent.edit(box("a"), box("b", 400), connect("c", "a", "b"))
    Client(person, "instance=tab").connect().set("a", pos=[0, 300]).disconnect()
    event = events(person)[-1]
    assert (event.actor.label, event.actor.kind, event.revision) == ("Designer#tab", "human", 3)
    assert (event.changes[0].before, event.changes[0].after) == ({"y": 0}, {"y": 300})
    assert event.changes[1].authored() == []
    elements = agent.elements()
    assert on_outline(elements["c"]["points"][0], elements["a"])


def test_l5_opening_a_canvas_leaves_its_revision_alone(agent, person):
    revision = agent.edit(box("a", text="Label"))["revision"]
    for _ in range(2):
        Client(person).connect().set("a", pos=[0, 0]).disconnect()
    assert agent.revision() == revision
    assert [event.revision for event in events(agent)] == [1, 2, None]


def test_the_stock_provider_syncs_edits_and_presence(agent, person):
    agent.edit(box("a", text="Hi 😀"))
    with NodeClient(person, 1) as one, NodeClient(person, 2) as two:
        one.connect()
        one.announce(name="One")
        two.connect()
        one.type("a", " there")
        two.add("new", text="Drawn by hand")
        eventually(lambda: agent.elements()["a"]["text"] == "Hi 😀 there" and "new" in agent.elements())
        agent.edit(update("a", text="Oh 😀 there"))
        eventually(lambda: two.records()["elements"]["a"]["text"] == "Oh 😀 there")
        eventually(lambda: {"name": "One"} in two.states())
        one.disconnect()
        eventually(lambda: {"name": "One"} not in two.states())


def test_p1_an_offline_edit_merges_however_stale(agent, person):
    agent.edit(box("a", text="Hello"))
    client = Client(person).connect().disconnect().set("a", pos=[9, 9]).type("a", "!")
    agent.edit(update("a", x=500, fill="red", text="Oh, Hello"))
    client.connect().disconnect()
    assert {"x": 9, "fill": "red", "text": "Oh, Hello!"}.items() <= agent.elements()["a"].items()


def test_p1_a_value_that_loses_a_merge_is_logged_and_offered_back(person):
    person.edit(box("a"))
    loser = Client(person, "notices=1", client_id=5).connect().disconnect().set("a", fill="red")
    Client(person, client_id=9).connect().set("a", fill="blue").disconnect()
    loser.connect().disconnect()
    event = events(person)[-1]
    assert (event.revision, event.superseded[0].fields) == (None, {"fill": "red"})
    assert loser.notices[-1]["records"] == [{"root": "elements", "id": "a", "fields": {"fill": "red"}}]


def test_p4_an_edit_that_races_a_removal_is_stored_and_restore_is_offered(agent, person):
    agent.edit(box("a"))
    client = Client(person, "notices=1").connect().disconnect().type("a", "Keep me")
    agent.edit(remove("a"))
    client.connect()
    assert (client.notices[-1]["cause"], agent.elements()) == ("removed", {})
    client.set("a", removed=False).disconnect()
    assert agent.elements()["a"]["text"] == "Keep me"


def test_p3_the_yjs_bytes_are_in_the_log(person):
    Client(person, client_id=77).connect().add("a", text="Typed").disconnect()
    doc = pycrdt.Doc()
    for stored in appends(person):
        if stored.append.document:
            doc.apply_update(stored.append.document.update)
    assert str(doc.get("elements", type=pycrdt.Map)["a"]["text"]) == "Typed"
    assert stored.append.document.clients == {77: person.token_id}


def test_an_early_update_is_dropped_and_fetched_again(person):
    person.edit(box("a"))
    client = Client(person).connect()
    client.made(lambda: client.elements["a"]["text"].insert(0, "one "))
    client.send(UPDATE, client.made(lambda: client.elements["a"]["text"].insert(4, "two")))
    eventually(lambda: client.settle() and person.elements()["a"]["text"] == "one two")
    client.disconnect()


def test_a_deleted_field_is_written_back(person):
    person.edit(box("a", 5, 6))
    client = Client(person).connect()
    client.edit(lambda: client.elements["a"].pop("pos")).disconnect()
    assert (client.elements["a"]["pos"], person.revision()) == ([5, 6], 2)


def nested(depth):
    return [nested(depth - 1)] if depth else 1


BAD_EDITS = {
    "Expected `float`, got `str`": lambda c: c.elements["a"].update({"width": "wide"}),
    "Expected `float` >=": lambda c: c.elements["a"].update({"pos": [float("nan"), 0]}),
    "pair of numbers": lambda c: c.elements["a"].update({"pos": [1]}),
    "position is one value": lambda c: c.elements["a"].update({"x": 1}),
    "no field 'colour'": lambda c: c.elements["a"].update({"colour": "red"}),
    "cannot change": lambda c: c.elements["a"].update({"kind": "text"}),
    "nested": lambda c: c.elements["a"].update({"groups": nested(50)}),
    "not a shared type": lambda c: c.elements["a"].update({"fill": pycrdt.Map()}),
    "cannot be replaced": lambda c: c.put("a"),
    "cannot be replaced. Edit": lambda c: c.elements["a"].update({"text": "plain"}),
    "cannot be deleted": lambda c: c.elements.pop("a"),
    "formatting": lambda c: c.elements["a"]["text"].format(0, 2, {"bold": True}),
    "NUL": lambda c: c.elements["a"]["text"].insert(0, "\0"),
    "at most 100,000 characters": lambda c: c.elements["a"]["text"].insert(0, "x" * 100_000),
    "no root 'secrets'": lambda c: c.doc.get("secrets", type=pycrdt.Map).update({"a": 1}),
    "lacks": lambda c: c.elements.update({"b": pycrdt.Map({"kind": "shape"})}),
    "no kind 'blob'": lambda c: c.put("b", kind="blob"),
    "no element 'nobody'": lambda c: c.put("b", kind="arrow", to="nobody"),
    "no page": lambda c: c.put("b", page="nowhere"),
}


@pytest.mark.parametrize("cause", BAD_EDITS)
def test_a_bad_update_is_refused_with_its_cause_and_changes_nothing(person, cause):
    person.edit(box("a", text="Label"))
    bystander, client = Client(person).connect(), Client(person).connect().set("a", fill="red")
    before = person.export()
    client.edit(lambda: BAD_EDITS[cause](client))
    assert client.close_code == 4400
    assert cause in client.denials[0]
    assert person.export() == before
    bystander.settle().set("a", fill="blue").disconnect()
    assert person.elements()["a"]["fill"] == "blue"


def test_no_one_writes_under_anothers_client_id(server, person):
    person.edit(box("a"))
    Client(person, client_id=42).connect().set("a", fill="red").disconnect()
    for client_id in (0, 42):
        forger = Client(server.user().on(person), client_id=client_id).connect().set("a", fill="black")
        assert "someone else" in forger.denials[0]
    assert person.elements()["a"]["fill"] == "red"


def test_text_between_reversed_neighbours_is_refused_and_the_replicas_stay_equal(person):
    person.edit(box("a", text="abcdef"))
    forger, late = Client(person).connect(), Client(person, client_id=3).connect().disconnect().type("a", "1", at=5)
    start = next(item[0] for item in decode_update(forger.diff(b"\0")).items[0] if item[2] == STRING)
    with NodeClient(person, 2) as stock:
        stock.connect()
        forger.send(UPDATE, forged(9, 0, [((0, start + 4), (0, start + 1), "X")]))
        forger.settle()
        late.connect().disconnect()
        eventually(lambda: "1" in stock.records()["elements"]["a"]["text"])
        replicas = (stock, late, Client(person).connect().disconnect())
        texts = [replica.records()["elements"]["a"]["text"] for replica in replicas]
    assert [person.elements()["a"]["text"], *texts] == ["abcde1f"] * 4
    assert "never side by side" in forger.denials[0]


@pytest.mark.parametrize(
    "message", [b"", b"\x07", b"\0\2\x05\1", b"\0\2" + block(b"\1\1\5\0\x28"), b"\0\0" + block(b"\xff\xff\x7f"), "text"]
)
def test_a_damaged_message_is_refused(person, message):
    client = Client(person).connect()
    client.socket.send(message)
    assert client.settle().close_code == 4400
    assert client.denials


def test_presence_that_would_trip_other_clients_is_refused(person):
    client = Client(person).connect()
    client.socket.send(b"\1" + block(number(1) + number(5) + number(1) + block(b"{broken")))
    assert "JSON" in client.settle().denials[0]


def test_ten_thousand_pasted_shapes_are_one_event(person):
    client = Client(person).connect()
    client.edit(lambda: [client.put(f"p{i}", pos=[i, 0]) for i in range(10_000)]).disconnect()
    assert (client.close_code, person.revision(), len(person.elements())) == (None, 2, 10_000)


def test_a_large_tool_call_reaches_an_open_client(agent, person):
    client = Client(person).connect()
    agent.edit(*grid(700))
    assert len(client.settle().disconnect().elements) == 700


def test_the_last_page_cannot_be_removed(person):
    client = Client(person).connect()
    client.edit(lambda: client.roots["pages"]["page1"].update({"removed": True})).disconnect()
    assert (client.roots["pages"]["page1"]["removed"], person.revision()) == (False, 1)
