"""Impasto's streams, and making them. Buckets and the object store are streams laid out as NATS's own tools expect."""

import asyncio
import os
import re
from typing import Any

import structlog

from impasto.canvas.refusal import Refusal, failed, invalid
from impasto.eventlog.jetstream import NO_STREAM, JetStream

LOG = "IMPASTO"
BLOBS = "impasto-blobs"
BUCKETS = (
    *("settings", "tokens", "leases", "receipts", "assistant", "chats", "templates"),
    *("brand-kits", "components", "errands", "fonts", "icon-packs"),
)

_NAME_IN_USE = 10058

_log = structlog.get_logger()


def bucket_config(name: str) -> dict[str, Any]:
    config = {"name": f"KV_impasto-{name}", "subjects": [f"$KV.impasto-{name}.>"], "max_msgs_per_subject": 1}
    return config | {"allow_rollup_hdrs": True, "deny_delete": True}


async def make_streams(jetstream: JetStream) -> tuple[str, ...]:
    """Gives the buckets that it made sure of. A cluster gets all now, as it can place none while a server is down."""
    buckets = BUCKETS if jetstream.client.is_clustered else BUCKETS[:1]
    blobs = {"name": f"OBJ_{BLOBS}", "subjects": [f"$O.{BLOBS}.C.>", f"$O.{BLOBS}.M.>"]}
    await ensure(jetstream, {"name": LOG, "subjects": ["impasto.canvas.*", "impasto.calls.*"], "deny_delete": True})
    configs = (blobs | {"allow_rollup_hdrs": True}, *map(bucket_config, buckets))
    for made in await asyncio.gather(*(ensure(jetstream, config) for config in configs), return_exceptions=True):
        if made is not None:
            raise made
    return buckets


async def ensure(jetstream: JetStream, config: dict[str, Any]) -> None:
    """It returns once the stream has a leader. Any number of processes may do this at once."""
    name, replicas = config["name"], _replicas(jetstream)
    safe = {
        "num_replicas": replicas,
        "discard": "new",
    }  # At a limit that an operator sets, it refuses and drops nothing.
    if name in (LOG, f"OBJ_{BLOBS}") and (limit := os.environ.get("IMPASTO_NATS_MAX_GB", "").strip()):
        if not re.fullmatch(r"\d{1,6}(\.\d*)?", limit):
            raise invalid("BAD_SETTING", "IMPASTO_NATS_MAX_GB is not a number.", "Give gigabytes, or 0 for no limit.")
        safe["max_bytes"] = round(float(limit) * 10**9) or -1
    while (info := await jetstream.ask("STREAM.INFO", name, {}, absent=NO_STREAM)) is None:
        try:
            wanted = config | safe | {"storage": "file"}
            await jetstream.ask("STREAM.CREATE", name, wanted, absent=_NAME_IN_USE)
        except Refusal as refusal:
            hint = f"It needs {replicas} of the servers up, with JetStream on and room. See IMPASTO_NATS_REPLICAS."
            raise failed(refusal.code, f"The stream {name} cannot be made. {refusal.reason}", hint) from None
    found = info["config"]
    safe["num_replicas"] = max(replicas, found["num_replicas"])  # A cluster may have taken over one server's streams.
    if found | safe != found:
        try:
            await jetstream.ask("STREAM.UPDATE", name, found | safe)
        except Refusal as refusal:
            _log.warning("stream_not_updated", stream=name, wanted=safe, reason=refusal.reason)


def _replicas(jetstream: JetStream) -> int:
    wanted = os.environ.get("IMPASTO_NATS_REPLICAS", "").strip() or "3"
    if wanted not in ("1", "2", "3", "4", "5"):
        raise invalid("BAD_SETTING", "IMPASTO_NATS_REPLICAS is not a number from 1 to 5.", "Leave it out for 3.")
    return int(wanted) if jetstream.client.is_clustered else 1
