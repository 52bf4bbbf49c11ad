"""Undo where a turn goes on after someone else's edit, and where undos pile up."""

from tests.support.operations import box, remove, update


def test_u3_a_turn_that_overwrote_or_removed_a_persons_work_on_its_own_element_gives_it_back(server, person):
    agent = server.agent(maturity="AUTONOMOUS").on(person)
    for name, spoil in (("a", update("a", text="agent again", x=7)), ("b", remove("b"))):
        turn = agent.edit(box(name, width=400), update(name, fill="red"))["turnId"]
        agent.edit(update(name, text="draft"), turnId=turn)
        person.edit(update(name, text="draft MY WORDS", x=500))
        by_hand = person.elements()[name]
        agent.edit(spoil, turnId=turn)
        spoiled = person.elements().get(name)
        undo = person.undo(turn)
        assert (person.elements()[name], [item["id"] for item in undo["kept"]]) == (by_hand, [name])
        person.undo(undo)
        assert person.elements().get(name) == spoiled


def test_a7_an_agent_cannot_revert_a_persons_undo_through_an_older_one_of_its_own(agent, person):
    person.edit(box("a"))
    turn = agent.edit(update("a", fill="red"))
    own_undo = agent.undo(turn)
    agent.undo(own_undo)
    their_undo = person.undo(turn)
    assert agent.attempt("undo_turn", turnId=own_undo["turnId"])["code"] == "ALREADY_UNDONE"
    assert agent.attempt("undo_turn", turnId=their_undo["turnId"])["code"] == "APPROVAL_REQUIRED"


def test_a_turn_undone_once_more_removes_what_was_kept_for_an_undone_edit(agent, person):
    turn = agent.edit(box("a"), box("b", 300))
    move = person.edit(update("a", x=9))
    person.undo(turn)
    assert person.attempt("undo_turn", turnId=turn["turnId"])["code"] == "ALREADY_UNDONE"
    person.undo(move)
    again = person.undo(turn)
    assert person.elements() == {}
    person.undo(again)
    assert set(person.elements()) == {"a", "b"}


def test_a_redo_keeps_the_page_of_what_it_keeps(canvas):
    canvas.edit({"op": "add_page", "id": "two"}, box("e", page="two"))
    undo = canvas.undo(canvas.edit({"op": "remove_page", "id": "two"}))
    canvas.edit(update("e", text="Work"))
    assert {item["id"] for item in canvas.undo(undo)["kept"]} == {"e", "two"}
    assert len(canvas.export()["pages"]) == 2
