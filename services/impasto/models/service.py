"""Asking the models."""

import asyncio
from pathlib import Path
from typing import get_args

from impasto.canvas.refusal import Refusal, failed
from impasto.eventlog.log import EventLog
from impasto.models.presets import PRESETS, Api, ProviderKind
from impasto.models.providers import Providers
from impasto.models.relay import Progress, Relay
from impasto.models.vault import Vault
from impasto.models.wire import Ask, Browse, Endpoint, Listing, Reply, Said, ToolSpec

_TEST_SECONDS = 120
_PING = ToolSpec("ping", "Check the connection.", {"type": "object", "properties": {"word": {"type": "string"}}})


class Models:
    def __init__(self, log: EventLog, folder: Path) -> None:
        self.providers = Providers(log, Vault(folder / "secret.key"))
        self._relays = {api: Relay(api) for api in get_args(Api)}

    def prepare(self, kind: ProviderKind) -> None:
        """Load its library while the person is still typing."""
        self._relays[PRESETS[kind].api].start()

    async def ask(self, question: Ask, progress: Progress | None = None) -> Reply:
        reply = await self._relays[PRESETS[question.endpoint.kind].api].ask(question, progress)
        assert isinstance(reply, Reply)
        return reply

    async def browse(self, endpoint: Endpoint) -> list[str]:
        listing = await self._relays[PRESETS[endpoint.kind].api].ask(Browse(endpoint))
        assert isinstance(listing, Listing)
        return listing.models

    async def calls_tools(self, endpoint: Endpoint) -> bool:
        """One short request, which also tries the address, the key and the model's name."""
        request = Said('Call the ping tool with the word "hello".')
        try:
            async with asyncio.timeout(_TEST_SECONDS):
                return bool((await self.ask(Ask(endpoint, "Do as asked, and say nothing.", [request], [_PING]))).calls)
        except TimeoutError:
            reason = f"{endpoint.name} did not answer within {_TEST_SECONDS // 60} minutes."
            raise failed("UNREACHABLE", reason, "If its model is still loading, test again.") from None
        except Refusal as refusal:
            if refusal.code != "ANSWER_TOO_LONG":  # A model that knows no tools may talk on in their place.
                raise
        return False

    async def close(self) -> None:
        if stopping := [task for relay in self._relays.values() if (task := relay.stop())]:
            await asyncio.wait(stopping)
