"""Random steps of an agent and of a Yjs client, for seeded runs."""

from tests.support.operations import box, connect, remove, update
from tests.support.yjs import NodeClient

WORDS = ["a", "go ", "語", "😀", "é", "two words ", "\n"]
COLORS = ["red", "green", "blue", "#123456"]
EXPECTED_REFUSALS = {"REMOVED", "NOTHING_CHANGED", "ALREADY_UNDONE", "APPROVAL_REQUIRED", "TURN_CLOSED"}


def agent_step(chance, agent, name, open_turns):
    elements = agent.elements()
    shapes = [key for key, element in elements.items() if element["kind"] == "shape"] or ["s0"]
    target = chance.choice(shapes)
    text = elements.get(target, {}).get("text", "")
    cut = chance.randint(0, len(text))
    operation = chance.choice(
        [
            box(name, chance.randrange(900), chance.randrange(900), text=chance.choice(WORDS)),
            update(target, x=chance.randrange(900), fill=chance.choice(COLORS)),
            update(target, text=text[:cut] + chance.choice(WORDS) + text[cut + chance.randrange(3) :]),
            connect(name, target, chance.choice(shapes)),
            remove(chance.choice(list(elements) or shapes)),
        ]
    )
    joined = {"turnId": open_turns[agent.token]} if agent.token in open_turns and chance.random() < 0.4 else {}
    answer = agent.try_edit(operation, **joined)
    if answer["ok"]:
        open_turns[agent.token] = answer["turnId"]
    return answer


def client_step(chance, client, name):
    shapes = {key: e for key, e in sorted(client.records()["elements"].items()) if e["kind"] == "shape"}
    target = chance.choice(list(shapes))
    at = chance.randint(0, len(shapes[target]["text"]))
    steps = [
        lambda: client.set(target, pos=[chance.randrange(900), chance.random() * 900]),
        lambda: client.set(target, fill=chance.choice(COLORS), width=chance.randrange(60, 200)),
        lambda: client.set(target, removed=chance.random() < 0.4),
        lambda: client.type(target, chance.choice(WORDS), at=at),
        lambda: client.add(name, text=chance.choice(WORDS), pos=[chance.randrange(900), 0]),
        lambda: client.add(name, kind="arrow", to=target, **{"from": chance.choice(list(shapes))}),
        client.disconnect,
    ]
    if isinstance(client, NodeClient):
        steps += [client.connect, client.hold, lambda: client.erase(target, at=at, length=2)]
        steps.append(lambda: client.release(order=chance.sample(range(20), 20)))
    else:
        steps.append(lambda: client.disconnect().connect())
    chance.choice(steps)()
