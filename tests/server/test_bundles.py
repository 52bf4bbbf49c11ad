import io
import json
import secrets
from zipfile import ZipFile

import pytest

from tests.support.archives import draw_history, exports, resealed, spoiled
from tests.support.operations import box, update
from tests.support.providers import provider
from tests.support.server import cli
from tests.support.stores import check_l7, events
from tests.support.yjs import Client


@pytest.fixture(scope="module")
def drawn(server):
    return draw_history(server, "Bundled")


def bundle_of(canvas):
    answer = canvas.request("GET", f"/api/canvases/{canvas.id}/bundle")
    assert answer.is_success, answer.text
    return answer.content


def opened(user, content):
    return user.request("POST", "/api/bundles", content=content).json()


def test_a_bundle_opens_with_its_history_images_and_refusals(server, drawn, tmp_path):
    file = tmp_path / "report.impasto"
    assert cli(server.path, "bundle", "bundled", file).returncode == 0
    assert "exists already" in cli(server.path, "bundle", drawn.id, file).stderr
    copy = server.owner.on(json.loads(cli(server.path, "open", file, "--json").stdout)["canvasId"])

    assert copy.export() | {"canvasId": drawn.id} == drawn.export()
    assert exports(copy)["png"] == exports(drawn)["png"]
    assert copy.turns() == drawn.turns()
    assert events(copy) == [event for event in events(drawn) if event.type != "caught_up"]
    refused = copy.get("/api/audit", canvasId=copy.id, outcome="refused")["calls"]
    assert [call["code"] for call in refused] == ["UNKNOWN_ID", "APPROVAL_REQUIRED"]

    by_hand = Client(copy).connect()
    by_hand.type("db", "!")
    by_hand.disconnect()
    copy.undo(next(turn["id"] for turn in copy.turns() if turn.get("added") == 1 and not turn.get("undoneBy")))
    assert "logo" not in copy.elements()
    assert "logo" in drawn.elements()
    check_l7(copy)


def test_a_bundle_holds_no_token_even_one_that_was_put_on_the_canvas(server, canvas, agent, person):
    agent.edit(box("note", text=f"Use {agent.token} to connect"))
    agent.edit(update("note", text=f"Use {person.token} to connect, please"))
    letters = secrets.token_hex(24)
    saved, *keys = f"{letters[::-1]}.saved", f"AIza{letters[:35]}", f"ghp_{letters[6:42].upper()}"
    agent.edit(box("keys", text="\n".join([saved, *keys])), box("plain", text=f"task-{letters[::2] * 2}"))
    with provider(server, key=saved):
        content = bundle_of(canvas)
    with ZipFile(io.BytesIO(content)) as archive:
        unpacked = b"".join(map(archive.read, archive.namelist())).decode()
    assert not any(token[16:36] in unpacked for token in (server.token, agent.token, person.token))
    assert not any(key[14:30] in unpacked for key in (saved, *keys))
    copy = server.owner.on(opened(server.owner, content)["canvasId"])
    assert copy.elements()["plain"] == canvas.elements()["plain"]
    assert copy.elements()["note"]["text"].endswith(" to connect, please")
    check_l7(copy)


def test_a_bad_bundle_is_refused_with_the_cause_and_makes_no_canvas(server, drawn):
    content, before = bundle_of(drawn), server.owner.call("list_canvases", query="Bundled")["canvases"]

    def forged(old, new):
        return resealed(content, events=lambda lines: lines.replace(old, new))

    forgeries = [
        (forged(b'"revision":3,', b'"revision":9,'), "does not replay at event 3"),
        (forged(b'"#ffec99"', b'"url(//example.com)"'), "is not a colour"),
        (forged(b'"kind":"image"', b'"kind":"hologram"'), "hologram"),
        (forged(b'"opensTurn":true,', b""), "never opened"),
        (forged(b'{"version":1', b"{{"), "cannot be read"),
        (resealed(content, events=lambda lines: b"".join(lines.splitlines(True)[:-1])), "manifest counts"),
        (resealed(content, manifest={"blobs": {"0" * 64: "image/png"}}), "cannot be read"),
        (resealed(content, manifest={"sort": "backup"}), "is a backup, not a bundle"),
    ]
    for bad, cause in [*spoiled(content), *forgeries]:
        answer = opened(server.owner, bad)
        assert cause in answer.get("reason", ""), (cause, answer)
    assert server.owner.call("list_canvases", query="Bundled")["canvases"] == before


def test_a_bundle_is_history_and_only_an_owner_opens_one(server, drawn):
    assert server.user(role="viewer").get(f"/api/canvases/{drawn.id}/bundle")["code"] == "FORBIDDEN"
    content = bundle_of(server.agent().on(drawn))
    for outsider in (server.agent(role="owner", maturity="AUTONOMOUS"), server.user()):
        assert opened(outsider, content)["code"] == "FORBIDDEN"
