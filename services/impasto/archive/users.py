"""Whether a NATS is in use, for work that needs it to itself."""

import asyncio

from impasto.canvas.refusal import blocked
from impasto.cluster import leases
from impasto.eventlog.connection import Client, Mailbox
from impasto.eventlog.jetstream import NO_STREAM, JetStream
from impasto.eventlog.keyvalue import Bucket
from impasto.eventlog.layout import bucket_config
from impasto.projections.standby import ALIVE

_HINT = "Stop every node and projector that uses it, and try again."


async def check_unused(client: Client) -> None:
    """It makes no stream. A killed node leaves its lease behind, so only one that is being renewed counts."""
    jetstream = JetStream(client)
    if await jetstream.ask("STREAM.INFO", bucket_config(leases.BUCKET)["name"], {}, absent=NO_STREAM):
        bucket = Bucket(jetstream, leases.BUCKET)
        before = await leases.living(bucket)
        for _ in range(leases.RENEWALS if before else 0):
            await asyncio.sleep(max(lease.seconds for lease, _ in before.values()) / leases.RENEWALS)
            now = await leases.living(bucket)
            if hosts := sorted({held[0].host for node, held in now.items() if held != before.get(node)}):
                reason = f"Nodes on {', '.join(hosts)} are using that NATS, and nothing was changed."
                raise blocked("ALREADY_RUNNING", reason, _HINT)
    if await Mailbox(client).ask(ALIVE, b"", 2) is not None:
        raise blocked("ALREADY_RUNNING", "A projector is using that NATS, and nothing was changed.", _HINT)
