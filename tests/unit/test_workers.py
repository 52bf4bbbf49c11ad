"""Worker processes: their limits, their queue and their end."""

import asyncio
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from impasto.canvas.refusal import Refusal
from impasto.workers import Workers
from tests.support.server import eventually, run_async

JOBS = "tests.support.jobs"


@pytest.fixture(autouse=True)
def _jobs_can_be_imported(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def with_workers(story):
    async def run():
        workers = Workers()
        try:
            await story(workers)
        finally:
            await workers.close()

    run_async(run())


def noted(note):
    return int(eventually(lambda: note.exists() and note.read_text()))


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_crash_or_a_runaway_fails_only_its_own_call(tmp_path):
    async def story(workers):
        first = await workers.run(f"{JOBS}:pid", bytes(5_000_000))
        with pytest.raises(Refusal, match="Not that"):
            await workers.run(f"{JOBS}:refuse")
        assert await workers.run(f"{JOBS}:pid") == first
        for code, job, limits in (
            ("WORKER_FAILED", ["crash"], {}),
            ("OUT_OF_MEMORY", ["hoard"], {"memory": 200_000_000}),
            ("TOO_SLOW", ["stall", tmp_path / "note"], {"seconds": 0.3}),
        ):
            worker = await workers.run(f"{JOBS}:pid")
            with pytest.raises(Refusal) as refusal:
                await workers.run(f"{JOBS}:{job[0]}", *job[1:], **limits)
            assert refusal.value.code == code
            await asyncio.to_thread(eventually, lambda worker=worker: has_ended(worker))

    with_workers(story)


def test_slow_and_background_jobs_hold_up_no_other_and_end_with_their_callers(tmp_path):
    async def story(workers):
        notes = [tmp_path / str(number) for number in range(5)]
        slow = [
            asyncio.create_task(workers.run(f"{JOBS}:wait_on_a_program", note, background=note is notes[0]))
            for note in notes
        ]
        behind = asyncio.create_task(workers.run(f"{JOBS}:pid", background=True))
        programs = [await asyncio.to_thread(noted, note) for note in notes]
        assert await workers.run(f"{JOBS}:pid")
        assert not any(task.done() for task in (*slow, behind))
        for task in slow:
            task.cancel()
        assert await behind
        await asyncio.to_thread(eventually, lambda: all(map(has_ended, programs)))

    with_workers(story)


@pytest.mark.parametrize("job", ["wait_on_a_program", *(["stall"] if sys.platform == "linux" else [])])
def test_a_busy_worker_dies_with_its_server(tmp_path, job):
    program = "import asyncio, sys; from impasto.workers import Workers; asyncio.run(Workers().run(*sys.argv[1:]))"
    with subprocess.Popen([sys.executable, "-c", program, f"{JOBS}:{job}", tmp_path / "note"]) as server:
        try:
            pid = noted(tmp_path / "note")
        finally:
            server.kill()
    eventually(lambda: has_ended(pid))
