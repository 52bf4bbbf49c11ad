"""A long mixed history read back and run again, and the commands that show one."""

import json
import random
import subprocess
import sys

from PIL import Image

from tests.support.operations import box, connect, data_url, png, remove, update
from tests.support.server import COMMAND, cli
from tests.support.steps import EXPECTED_REFUSALS, agent_step, client_step
from tests.support.stores import snapshot_now, sql
from tests.support.yjs import Client

TURNS = 1_000
ALTERED = """
from impasto.canvas.operations import arrange
from impasto.cli.main import main
move = arrange._move
arrange._move = lambda editor, key, axis, by: move(editor, key, axis, by + 1)
main()
"""


def test_every_revision_of_a_thousand_mixed_turns_reads_back_and_runs_again(server, canvas, person):
    chance, open_turns, turns, states = random.Random(6), {}, [], {1: canvas.export()}
    agents = [server.agent("Free", maturity="AUTONOMOUS").on(canvas), server.agent("Watched").on(canvas)]
    canvas.edit(*(box(f"s{i}", i * 200, i % 2 * 200, text="words") for i in range(5)))
    client, step = Client(person).connect(), 0
    while len(set(turns)) < TURNS:
        state = canvas.export()
        assert state["revision"] - len(states) in (0, 1)
        states[state["revision"]] = state
        step, roll = step + 1, chance.random()
        if roll < 0.3:
            client_step(chance, client.settle(), f"h{step}")
            if client.socket is None:
                client.connect()
            answer = {"ok": True, "turnId": canvas.get(f"/api/canvases/{canvas.id}/turns", limit=1)["turns"][0]["id"]}
        elif roll < 0.4 and turns:
            answer = canvas.attempt("undo_turn", turnId=chance.choice(turns))
        elif roll < 0.42 or len(state["elements"]) > 25:
            answer = canvas.attempt("restore_revision", revision=chance.randint(2, len(states)))
        elif roll < 0.44:
            answer = agents[1].attempt("add_comment", text=f"Note {step}", x=0, y=0)
        else:
            answer = agent_step(chance, chance.choice(agents), f"e{step}", open_turns)
        if answer.get("code") == "APPROVAL_REQUIRED":
            answer = person.decide(answer, chance.random() < 0.7)
        assert answer["ok"] or answer["code"] in EXPECTED_REFUSALS | {"UNKNOWN_ID"}, answer
        turns += filter(None, [answer.get("turnId")])
    client.disconnect()
    states[len(states) + 1] = canvas.export()
    states = {state["revision"]: state for state in states.values()}

    snapshot_now(server, canvas)
    assert sql(server, "SELECT count(*) FROM checkpoints WHERE canvas = %s", canvas.id)[0][0] > 0
    # In runs of ten, so that some start from a checkpoint and some from a revision that was just read.
    runs = [range(start, min(start + 10, len(states) + 1)) for start in range(1, len(states) + 1, 10)]
    for revision in (revision for run in chance.sample(runs, len(runs)) for revision in run):
        assert canvas.get(f"/api/canvases/{canvas.id}/export.json", at=revision) == states[revision]

    rerun = cli(server.path, "replay", canvas.id, "--rerun", "--json")
    report = json.loads(rerun.stdout)
    assert (rerun.returncode, report["revision"], report["skipped"]) == (0, len(states), {}), rerun.stdout
    assert min(report["calls"], report["handEdits"] * 3, report["refusals"] * 30) > 500, report


def test_rerun_catches_an_altered_tool(server, agent, person, tmp_path):
    agent.call("add_diagram", source="flowchart LR\n  A --> B --> C")
    agent.edit({"op": "add", "kind": "image", "src": data_url(png())}, box("a", 0, 400), box("b", 90, 600))
    Client(person).connect().set("b", pos=[70, 610]).disconnect()
    agent.call("name_revision", name="Before")
    aligned = agent.edit({"op": "align", "ids": ["a", "b"], "to": "right"})["revision"]
    same = cli(server.path, "replay", agent.id, "--rerun")
    assert (same.returncode, f"same, up to revision {aligned}. Calls: 5." in same.stdout) == (0, True), same

    bundle = tmp_path / "history.impasto"
    bundle.write_bytes(agent.request("GET", f"/api/canvases/{agent.id}/bundle").content)
    command = [sys.executable, "-c", ALTERED, "replay", bundle, "--rerun", "--data", tmp_path / "none"]
    caught = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
    assert caught.returncode == 1, caught
    assert f"the edit_canvas that made revision {aligned}" in caught.stdout
    assert "changes.a.after.x\n    recorded: 70\n    now:      71" in caught.stdout
    assert (agent.revision(), (tmp_path / "none").exists()) == (aligned, False)


def test_log_diff_and_replay_on_the_command_line(server, agent, tmp_path):
    agent.edit(box("a", fill="#ff0000", stroke="none"), turnLabel="First \u009b31m")
    agent.call("name_revision", name="Red")
    agent.try_edit(connect("x", "a", "nothing"))
    agent.edit(remove("a"), box("b", 300, text="Two\nlines"))
    command = [*COMMAND, "log", agent.id, "--data", server.path, "--follow", "--json", "--actor", "Agent", "-n", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as follower:
        try:
            before = json.loads(follower.stdout.readline())
            agent.edit(update("b", x=1))
            assert json.loads(follower.stdout.readline())["changes"][0]["after"] == {"x": 1}
            assert before["actor"]["name"] == "Agent"
        finally:
            follower.kill()

    lines = cli(server.path, "log", agent.id).stdout.splitlines()
    assert len(lines) == 6
    assert lines[1].endswith("+a [First \\x9b31m]")
    assert sum("UNKNOWN_ID" in line for line in lines) == 1
    assert cli(server.path, "diff", agent.id, "red").stdout.splitlines() == [
        "- a  shape",
        '+ b  shape "Two\\nlines"',
        "From revision 2 to 4: 1 added, 0 changed, 1 removed.",
    ]
    assert json.loads(cli(server.path, "replay", agent.id, "--at", "2").stdout)["elements"][0]["id"] == "a"
    assert cli(server.path, "replay", agent.id, tmp_path / "then.png", "--at", "Red").returncode == 0
    assert Image.open(tmp_path / "then.png").convert("RGB").getpixel((60, 45)) == (255, 0, 0)
    refused = cli(server.path, "replay", agent.id, tmp_path / "never.png", "--at", "7")
    assert (refused.returncode, "no revision 7" in refused.stderr) == (1, True)
    assert not (tmp_path / "never.png").exists()
