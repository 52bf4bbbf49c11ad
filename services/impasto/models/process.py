"""A model process. Its standard input is a socket to the server, and it ends when that closes.

Usage: python -m impasto.models.process API
"""

import asyncio
import gc
import socket
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import cast

from impasto.models.apis import Api, http_client
from impasto.models.asking import ask
from impasto.models.faults import fault_of
from impasto.models.wire import QUESTIONS, Answer, Ask, Browse, Cancel, Listing, frame, read_frame

_BROWSE_SECONDS = 30


async def _answer(api: Api, question: Ask | Browse, send: Callable[[Answer], None]) -> None:
    endpoint = question.endpoint
    try:
        http = http_client(endpoint.base_url)
        if isinstance(question, Ask):
            send(await ask(api.model(endpoint, http), question, send))
        else:
            async with asyncio.timeout(_BROWSE_SECONDS):
                send(Listing(sorted(set(await api.model_names(endpoint, http)))))
    except Exception as error:
        send(fault_of(error, question))


async def _serve(api: Api) -> None:
    reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=0))
    jobs: dict[int, asyncio.Task[None]] = {}

    def send(job: int, answer: Answer) -> None:
        writer.write(frame(job, answer))

    while (body := await read_frame(reader)) is not None:
        job, question = QUESTIONS.decode(body)
        jobs = {number: task for number, task in jobs.items() if not task.done()}
        if not isinstance(question, Cancel):
            jobs[job] = asyncio.create_task(_answer(api, question, partial(send, job)))
        elif job in jobs:
            jobs[job].cancel()


if __name__ == "__main__":
    loaded = cast(Api, import_module(f"impasto.models.apis.{sys.argv[1]}"))
    gc.freeze()  # A full collection of the libraries' objects would stall a stream.
    asyncio.run(_serve(loaded))
