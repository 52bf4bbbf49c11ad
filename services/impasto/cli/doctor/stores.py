"""Checks of NATS, PostgreSQL, the projector and the nodes' leases."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack
from typing import Any

import httpx
from rich.filesize import decimal

from impasto.canvas.refusal import Refusal
from impasto.cli.doctor.findings import Finding, cause
from impasto.cli.doctor.machine import check_room
from impasto.cluster.leases import BUCKET, living
from impasto.eventlog import condition as nats_condition
from impasto.eventlog.condition import Copies, NoJetStreamError
from impasto.eventlog.connection import NatsError
from impasto.eventlog.streams import LOG
from impasto.projections import condition as postgres_condition
from impasto.projections.queries import REACH

CLOCK_SECONDS = 5
_OLDEST_NATS = (2, 10)
_SECONDS = 5
_PROJECTOR_SECONDS = 5
_LAGGING_REPLICA = 1_000
_NEARLY_FULL = 0.8
_NODE_CONNECTIONS = 12
_BYTES_PER_SUBJECT = 600
"""Of NATS's limit on memory. Its index takes 250, and with little to spare Go's collector never rests."""


async def check_stores(nats: str | None, postgres: str | None, *, is_serving: bool) -> AsyncIterator[Finding]:
    rows = None
    if postgres is not None:
        try:
            rows = await asyncio.wait_for(postgres_condition.look_at(postgres), 3 * _SECONDS)
        except Refusal as refusal:
            yield Finding("fault", "PostgreSQL", refusal.reason, refusal.hint)
        except (postgres_condition.Error, OSError, ValueError) as error:
            advice = (
                "Start it, or correct --postgres. Meanwhile open canvases work, but lists, search and history do not."
            )
            yield Finding("fault", "PostgreSQL", f"It cannot be read: {cause(error, postgres)}.", advice)
        else:
            for finding in _check_postgres(rows):
                yield finding
    if nats is None:
        return
    async with AsyncExitStack() as stack:
        try:
            async with asyncio.timeout(3 * _SECONDS):
                server = await stack.enter_async_context(nats_condition.looking_at(nats))
            async for finding in _check_nats(server, postgres, rows, is_serving):
                yield finding
        except NoJetStreamError as error:
            advice = "Start NATS with JetStream. In a cluster, more than half of the servers must be up."
            yield Finding("fault", "JetStream", f"It does not work: {error}.", advice)
        except Refusal as refusal:
            yield Finding("fault", "NATS", refusal.reason, refusal.hint)
        except postgres_condition.Error as error:
            yield Finding(
                "fault", "PostgreSQL", f"It stopped answering: {cause(error, postgres or '')}.", "See its log."
            )
        except (NatsError, OSError, ValueError) as error:
            advice = "Start it, or correct the address and the credentials in --nats."
            yield Finding("fault", "NATS", f"It cannot be reached: {cause(error, nats)}.", advice)


def _check_postgres(rows: postgres_condition.Condition) -> Iterator[Finding]:
    if rows.unknown:
        advice = "Upgrade Impasto here, or drop the schema `impasto` to have it rebuilt."
        yield Finding("fault", "PostgreSQL", f"A newer release has migrated it ({max(rows.unknown)}).", advice)
    elif not rows.is_writable:
        advice = "Use the primary server, and GRANT CREATE ON DATABASE to this role."
        yield Finding("fault", "PostgreSQL", "This role cannot make its tables in this database.", advice)
    elif rows.encoding not in ("UTF8", "SQL_ASCII"):
        advice = "Use a database made with ENCODING 'UTF8'."
        yield Finding("fault", "PostgreSQL", f"The database's encoding is {rows.encoding}.", advice)
    elif rows.missing:
        advice = "The next start of this release applies them."
        yield Finding("note", "PostgreSQL", f"Version {rows.version}, with migrations still to come.", advice)
    else:
        yield Finding("ok", "PostgreSQL", f"Version {rows.version}, migrated.")
    if rows.free_connections < _NODE_CONNECTIONS:
        advice = f"Raise max_connections. Allow {_NODE_CONNECTIONS} for each node."
        yield Finding("warning", "PostgreSQL", f"Only {rows.free_connections} more connections can be made.", advice)
    if rows.damaged:
        found = f"The history of these canvases cannot be read: {', '.join(rows.damaged[:5])}."
        yield Finding("fault", "history", found, "`impasto verify` names the cause.")


async def _check_nats(
    server: nats_condition.Condition, postgres: str | None, rows: postgres_condition.Condition | None, is_serving: bool
) -> AsyncIterator[Finding]:
    version = ".".join(map(str, server.version))
    if server.version < _OLDEST_NATS:
        yield Finding("fault", "NATS", f"Version {version} cannot fsync each write.", "Use 2.10 or later.")
        return
    if server.takes_credentials:
        yield Finding("ok", "NATS", f"Version {version}.")
    else:
        advice = "Whoever reaches it can read every canvas and act as any user. Give it a password."
        yield Finding("warning", "NATS", f"Version {version}, and it asks for no credentials.", advice)
    if (room := await server.room()) is not None:
        yield check_room("JetStream", room, "The account")
    streams = await server.streams()
    if (log := next((stream for stream in streams if stream.name == LOG), None)) is None:
        yield Finding("note", "JetStream", "It works, and has no Impasto log yet.", "`impasto serve` makes one.")
        return
    for finding in (_check_log(log, streams), _check_replicas(streams, server.is_clustered), _check_clock(log)):
        yield finding
    if not all(stream.has_leader for stream in streams):
        return
    if not is_serving and any(stream.name.endswith(f"-{BUCKET}") for stream in streams):
        # A dead node's lease stays until another node revokes it, so only a renewal shows that one is alive.
        before = await living(leases := server.bucket(BUCKET))
        await asyncio.sleep(max((lease.seconds / 2 for lease, _ in before.values()), default=0))
        hosts = [entry[0].host for node, entry in (await living(leases)).items() if entry != before.get(node)]
        is_serving = bool(hosts)
        yield Finding("ok" if hosts else "note", "nodes", f"Nodes are running on: {', '.join(hosts) or 'no host'}.")
    if postgres is not None and rows is not None:
        yield await _check_projector(server, log, postgres, is_serving)


def _check_log(log: Copies, streams: list[Copies]) -> Finding:
    if lossy := [stream.name for stream in streams if not stream.is_on_disk or (stream is log and stream.drops_old)]:
        advice = "Keep it in files, with no limit of age, size or count. A canvas needs its whole log."
        return Finding("fault", "JetStream", f"{lossy[0]} is set up to forget messages.", advice)
    if lost := sum(stream.lost for stream in streams):
        return Finding("fault", "JetStream", f"NATS has dropped {lost:,} damaged messages.", "Run `impasto verify`.")
    if full := next((stream for stream in streams if 0 < _NEARLY_FULL * stream.max_bytes < stream.bytes), None):
        found = f"{full.name} holds {decimal(full.bytes)}, and refuses writes at {decimal(full.max_bytes)}."
        advice = "Erase canvases, or raise max_file_store in NATS and then IMPASTO_NATS_MAX_GB."
        return Finding("fault" if full.max_bytes - full.bytes < 1e6 else "warning", "JetStream", found, advice)
    size = decimal(sum(stream.bytes for stream in streams))
    return Finding("ok", "JetStream", f"The log is at sequence {log.last_sequence:,}. All streams hold {size}.")


def _check_replicas(streams: list[Copies], is_clustered: bool) -> Finding:
    if leaderless := [stream.name for stream in streams if not stream.has_leader]:
        advice = "Start the NATS servers that are down. Writes are refused until more than half are up."
        return Finding("fault", "replicas", f"{leaderless[0]} has no leader.", advice)
    if offline := sorted({name for stream in streams for name in stream.offline}):
        advice = "Start it again. Losing one more server may stop writes."
        return Finding("fault", "replicas", f"This NATS server is not answering: {', '.join(offline)}.", advice)
    if is_clustered and (thin := sum(stream.replicas < 3 for stream in streams)):
        found = f"NATS is a cluster, but {thin} of the streams have fewer than three copies."
        return Finding("warning", "replicas", found, "Start a node with IMPASTO_NATS_REPLICAS unset. It adds them.")
    lag, name = max(((lag, name) for stream in streams for name, lag in stream.behind.items()), default=(0, ""))
    if lag > _LAGGING_REPLICA:
        advice = "After a restart this passes. If it stays, look at that server's disk and network."
        return Finding("warning", "replicas", f"{name} is {lag:,} messages behind.", advice)
    if not is_clustered:
        return Finding("note", "replicas", "There is one copy of the log.", "Keep backups: `impasto backup FILE`.")
    return Finding(
        "ok", "replicas", f"Each stream has at least {min(s.replicas for s in streams)} copies, all current."
    )


def _check_clock(log: Copies) -> Finding:
    if abs(log.clock_ahead) < CLOCK_SECONDS:
        return Finding("ok", "clock", "This machine's clock agrees with that of NATS.")
    found = f"This machine's clock is {abs(log.clock_ahead):,.0f} s from that of NATS."
    return Finding("warning", "clock", found, "Run NTP on both. Events' times and the ends of locks depend on it.")


async def _check_projector(server: nats_condition.Condition, log: Copies, postgres: str, is_serving: bool) -> Finding:
    edition, before = await server.edition(), await postgres_condition.look_at(postgres)
    has_caught_up = await server.mailbox.ask(REACH, b"%d" % log.last_sequence, _PROJECTOR_SECONDS) is not None
    rows = await postgres_condition.look_at(postgres)
    lag = log.last_sequence - (rows.position if rows.log == edition else 0)
    if rows.log not in (None, edition):
        advice = "If it is another installation's, give this one its own. A start would empty it, and fill it anew."
        return Finding("warning", "projector", "This database holds the rows of another log, or of a copy.", advice)
    if has_caught_up and lag > 0:
        advice = "Give every node and projector the same --postgres."
        return Finding("fault", "projector", "The projector writes to another database than this one.", advice)
    if has_caught_up:
        return Finding("ok", "projector", "PostgreSQL has caught up with the log.")
    if rows.position > before.position:
        advice = "Lists, search and history wait for it. This passes after a rebuild or an outage."
        return Finding("warning", "projector", f"It is working, and {max(0, lag):,} messages behind.", advice)
    found = f"No projector is working. PostgreSQL is {max(0, lag):,} messages behind."
    if not is_serving:
        return Finding("note", "projector", found, "`impasto serve` starts one.")
    advice = "With --no-projector, run `impasto projector`. Otherwise look for projector_retrying in the server's log."
    return Finding("fault", "projector", found, advice)


def check_fsync(monitors: list[str]) -> Iterator[Finding]:
    """NATS shows this setting only on its monitoring port, and to its system account."""
    advice = "Set `sync_interval: always` under `jetstream`, or a power cut can lose acknowledged edits."
    if not monitors:
        found = "It is not known whether NATS calls fsync. To check, give each server's --nats-monitor URL."
        yield Finding("warning", "fsync", found, advice)
    for url in monitors:
        try:
            answer, accounts = _monitored(url, "varz"), _monitored(url, "jsz?streams=1").get("account_details", ())
            subjects = sum(s["state"].get("num_subjects", 0) for a in accounts for s in a.get("stream_detail", ()))
            name, config = answer["server_name"], answer["jetstream"]["config"]
            free = config["max_storage"] - answer["jetstream"]["stats"]["storage"]
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
            found = f"{url.rpartition('@')[2]} does not give JetStream's settings: {cause(error, url)}."
            yield Finding("warning", "fsync", found, "Give the URL of a NATS server's `http` port.")
            continue
        if config.get("sync_always"):
            yield Finding("ok", "fsync", f"{name} calls fsync before each acknowledgement.")
        else:
            yield Finding("fault", "fsync", f"{name} acknowledges writes before they are on disk.", advice)
        if (room := check_room("disk", free, f"The store of {name}")).status != "ok":
            yield room
        if 0 < answer.get("gomemlimit", 0) < subjects * _BYTES_PER_SUBJECT:
            found = f"{name} has outgrown its limit on memory, {decimal(answer['gomemlimit'])}, and is slow."
            yield Finding("warning", "NATS", found, "Restart it, or raise its GOMEMLIMIT if you set that yourself.")


def _monitored(url: str, path: str) -> Any:
    return httpx.get(f"{url.rstrip('/')}/{path}", timeout=_SECONDS, trust_env=False).raise_for_status().json()
