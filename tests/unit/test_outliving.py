import asyncio
import copy
import gc

import pytest

from impasto.canvas.refusal import failed
from impasto.eventlog.outliving import outcome_of
from tests.support.server import run_async


@pytest.mark.parametrize(("error", "reports"), [(failed("LOG_UNAVAILABLE", "", ""), 0), (KeyError(), 1)])
def test_work_that_outlives_its_caller_is_reported_only_if_it_crashes(error, reports):
    reported = []

    async def work():
        await asyncio.sleep(0.01)
        raise copy.copy(error)

    async def give_up():
        asyncio.get_running_loop().set_exception_handler(lambda _, context: reported.append(context))
        task = asyncio.create_task(work())
        asyncio.get_running_loop().call_soon(asyncio.create_task(outcome_of(task)).cancel)
        await asyncio.wait([task])
        await asyncio.sleep(0)

    run_async(give_up())
    gc.collect()
    assert len(reported) == reports
