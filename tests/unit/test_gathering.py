"""gRPC writes go on in groups."""

import asyncio

from impasto.gateway.grpc_gathering import Gathering
from tests.support.server import run_async


def test_a_group_follows_the_number_of_callers_and_holds_no_one_for_good():
    async def run():
        gathering, entered, finish = Gathering(), [], asyncio.Event()

        async def call(name):
            async with gathering:
                entered.append(name)
                await finish.wait()

        async def start(name):
            task = asyncio.create_task(call(name))
            await asyncio.sleep(0)
            return task

        calls = [await start("alone")]
        assert entered == ["alone"]
        calls.append(await start("second"))
        assert entered == ["alone"]
        (await start("gave up")).cancel()
        finish.set()
        await asyncio.gather(*calls)
        for _ in range(2):
            await call("after the rush")
        last = await start("alone again")
        assert last.done()
        assert entered == ["alone", "second", *["after the rush"] * 2, "alone again"]

    run_async(run())
