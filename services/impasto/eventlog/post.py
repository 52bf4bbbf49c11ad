"""Messages from one node to another. They are not stored: each arrives once and in order, or not at all."""

from collections.abc import Callable

from nats.aio.client import Client
from nats.aio.msg import Msg

from impasto.eventlog.connection import unavailable_as_refusal


class Post:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def listen(self, address: str, received: Callable[[bytes], None], returned: Callable[[str], None]) -> None:
        """`returned` gets the mark of each message from this address that NATS had no one to give to."""

        async def on_message(message: Msg) -> None:
            received(message.data)

        async def on_no_responders(message: Msg) -> None:
            returned(message.subject.split(".", 3)[3])

        await self._client.subscribe(f"impasto.node.{address}", cb=on_message)
        await self._client.subscribe(f"impasto.returned.{address}.>", cb=on_no_responders)

    async def send(self, sender: str, address: str, content: bytes, mark: str) -> None:
        with unavailable_as_refusal():
            await self._client.publish(f"impasto.node.{address}", content, f"impasto.returned.{sender}.{mark}")
