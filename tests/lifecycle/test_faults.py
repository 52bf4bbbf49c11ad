"""A short run of the fault suite, and proof that its checker can fail."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from loadtests.faults.ledger import Stored, Write, broken_promises
from tests.support.operations import box


@pytest.mark.timeout(600)
def test_l3_l4_no_acknowledged_write_is_lost_or_doubled_by_faults():
    kinds = ["kill_writer", "pause_writer", "lose_acknowledgement", "kill_nats_leader", "stop_postgres"]
    command = [sys.executable, "-m", "loadtests.faults", "--seed=1", "--nodes=2", "--lease=2", "--kinds", *kinds]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    assert all(f"| {kind} | 1 |" in run.stdout for kind in kinds)


def test_a_stored_write_is_acknowledged_when_the_servers_own_log_has_no_room(server, canvas):
    process = psutil.Process(server.process.pid)
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    try:
        answer = canvas.try_edit(box("a"))
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert (answer["ok"], list(canvas.elements())) == (True, ["a"])


@pytest.mark.parametrize(
    ("outcome", "verdicts"),
    [
        ("acknowledged", ["lost", None, "doubled"]),
        ("held", ["lost", None, "doubled"]),
        ("unsure", [None, None, "doubled"]),
        ("refused", [None, "stored", "doubled"]),
    ],
)
def test_the_checker_finds_a_write_that_is_lost_or_doubled(outcome, verdicts):
    write = Write("~call.1~", "c", outcome)
    for times, verdict in enumerate(verdicts):
        found = broken_promises([write], {"c": Stored([1, 2], {}, "~call.11~" + " ~call.1~" * times)})
        assert list(found) == ([f"{verdict}: {write}"] if verdict else [])


def test_the_checker_finds_a_gap_and_a_write_that_is_not_at_the_revision_answered():
    write = Write("~call.1~", "c", "acknowledged", revision=2)
    found = broken_promises([write], {"c": Stored([1, 2, 4], {write.mark: 4}, write.mark)})
    assert list(found) == [f"at revision 4: {write}", "canvas c has revision 4 in place of 3"]
