"""Prompts in plain words for generate_diagram and generate_layout."""

import json

from tests.support.archives import succeeds
from tests.support.operations import box
from tests.support.providers import Fail, provider


def test_a_models_answer_is_validated_and_repaired_once(server, person, agent):
    def generate(tool, **arguments):
        return agent.attempt(tool, expectedRevision=agent.revision(), **arguments)

    def layout():
        return generate("generate_layout", layoutDescription="Side by side", layoutStyle="grid")

    def slots(*lefts):
        places = [{"id": f"s{x}", "name": "Place", "x": x, "y": 0.1, "width": 0.3, "height": 0.5} for x in lefts]
        return json.dumps({"title": "Two columns", "slots": places})

    person.edit(box("a"), box("b", 300))
    agent.call("set_ui_lock", locked=True)
    assert layout()["code"] == "APPROVAL_REQUIRED"
    with provider(server) as mock:
        mock.will("Sure! " + slots(0.1), f"Here it is:\n```json\n{slots(0.1, 0.6)}\n```")
        planned = layout()
        assert (planned["code"], planned["title"]) == ("APPROVAL_REQUIRED", "Two columns")
        assert "not the JSON that was asked for" in mock.last

        mock.will("flowchart TD\n  A -->", "```mermaid\nflowchart TD\n  A[Order] --> B[Pay]\n```")
        drawn = generate("generate_diagram", prompt="how a shop takes an order")
        assert "Order" in person.elements()[drawn["elementId"]]["text"]

        before, asked = person.revision(), len(mock.requests)
        mock.will("I cannot draw.", "Nor now.", Fail(401))
        assert generate("generate_diagram", prompt="a poem")["code"] == "INVALID_MODEL_OUTPUT"
        assert len(mock.requests) == asked + 2
        assert generate("generate_diagram", prompt="a poem")["code"] == "WRONG_KEY"
        assert person.revision() == before
    # A rerun takes the model's answers, and its absence, from the log.
    succeeds(server.path, "replay", person.id, "--rerun")
