"""Looking at a NATS server without making or changing anything in it, for `impasto doctor`."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from impasto.eventlog.connection import Client, Mailbox, PassingError, UnheardError, connect
from impasto.eventlog.epochs import COPIED
from impasto.eventlog.jetstream import API, JetStream
from impasto.eventlog.keyvalue import Bucket
from impasto.eventlog.streams import OURS

_SECONDS = 5


class NoJetStreamError(Exception):
    """It is switched off, for the server or the account, or its cluster has no leader."""


@dataclass
class Copies:
    """How one stream is kept."""

    name: str
    replicas: int
    is_on_disk: bool
    drops_old: bool
    """Whether a limit of age, size or count makes it drop messages."""
    has_leader: bool
    offline: list[str]
    behind: dict[str, int]
    bytes: int
    max_bytes: int
    """Below zero for no limit."""
    last_sequence: int
    lost: int
    clock_ahead: float
    """How many seconds its leader's clock is ahead of this machine's."""


class Condition:
    def __init__(self, client: Client) -> None:
        self._jetstream = JetStream(client)
        version = client.connected_server_version
        self.version = version.major, version.minor, version.patch
        self.is_clustered = client.is_clustered
        self.takes_credentials = bool(client._server_info.get("auth_required"))
        self.mailbox = Mailbox(client)

    async def room(self) -> int | None:
        """The bytes that the account may still store, if it has a limit."""
        account = await self._ask("INFO", {})
        limit = account["limits"]["max_storage"]
        return int(limit - account["storage"]) if limit > 0 else None

    async def streams(self) -> list[Copies]:
        names: list[str] = []
        while len(names) < (page := await self._ask("STREAM.NAMES", {"offset": len(names)}))["total"]:
            names += page["streams"]
        return [await self._copies(name) for name in names if OURS.fullmatch(name)]

    def bucket(self, name: str) -> Bucket:
        """For reading one that is among the streams."""
        return Bucket(self._jetstream, name)

    async def edition(self) -> str:
        """As `EventLog` has it."""
        settings = self.bucket("settings")
        return ((await settings.get("log") or b"") + (await settings.get(COPIED) or b"")).decode()

    async def _copies(self, name: str) -> Copies:
        asked, info = time.time(), await self._ask(f"STREAM.INFO.{name}", {})
        config, state, group = info["config"], info["state"], info.get("cluster", {})
        others, stamped = group.get("replicas", ()), datetime.fromisoformat(info["ts"]).timestamp()
        return Copies(
            name,
            config["num_replicas"],
            config["storage"] == "file",
            config["max_age"] > 0 or (config["discard"] == "old" and max(config["max_bytes"], config["max_msgs"]) > 0),
            not others or bool(group.get("leader")),
            [other["name"] for other in others if other.get("offline") or other["active"] > 10e9],
            {other["name"]: other["lag"] for other in others if other.get("lag")},
            state["bytes"],
            config["max_bytes"],
            state["last_seq"],
            len(state.get("lost", {}).get("msgs") or ()),
            stamped - min(max(stamped, asked), time.time()),
        )

    async def _ask(self, topic: str, question: dict[str, Any]) -> Any:
        try:
            return await self._jetstream.once(f"{API}.{topic}", msgspec.json.encode(question), _SECONDS)
        except UnheardError:
            raise NoJetStreamError("it is not switched on") from None
        except PassingError as error:
            raise NoJetStreamError(str(error)) from None


@asynccontextmanager
async def looking_at(url: str) -> AsyncIterator[Condition]:
    client = await connect(url)
    try:
        yield Condition(client)
    finally:
        await client.close()
