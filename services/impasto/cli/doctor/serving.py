"""Checks of a running server: what its nodes say of themselves, and its public URL."""

import ipaddress
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

import httpx
import msgspec

from impasto import __version__
from impasto.cli.doctor.findings import Finding, cause
from impasto.cli.doctor.stores import CLOCK_SECONDS
from impasto.embedded.folder import ConnectionInfo
from impasto.gateway.self_report import SelfReport, Surroundings

_SECONDS = 10
_ENOUGH_FILES = 4096
_UPGRADE = {
    "connection": "Upgrade",
    "upgrade": "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": "A" * 22 + "==",
}


def check_server(info: ConnectionInfo, public_url: str | None) -> Iterator[Finding]:
    asked = time.time()
    try:
        headers = {"authorization": f"Bearer {info.token}"}
        answer = httpx.get(f"{info.url}/api/nodes", headers=headers, timeout=2 * _SECONDS, trust_env=False).json()
    except (httpx.HTTPError, ValueError) as error:
        advice = "See its log. Killing it and starting it again loses nothing."
        yield Finding("fault", "server", f"It runs, but does not answer at {info.url}: {cause(error, '')}.", advice)
        return
    if not answer["ok"]:
        stale = "Start it again: that writes a new owner's token, and runs the release that is installed."
        advice = stale if answer["code"] in ("UNAUTHENTICATED", "NOT_FOUND") else "Cure the stores' faults first."
        yield Finding("fault", "server", f"{info.url} refuses: {answer['reason']}", advice)
        return
    nodes = msgspec.convert(answer["nodes"], list[SelfReport])
    yield Finding("ok", "server", f"It answers at {info.url}.")
    yield from _check_nodes(nodes, asked, time.time())
    yield _check_secret(nodes)
    yield from check_surroundings([node.surroundings for node in nodes])
    yield check_public_url(public_url or nodes[0].url)


def _check_nodes(nodes: list[SelfReport], asked: float, answered: float) -> Iterator[Finding]:
    if len(nodes) > 1:
        yield Finding("ok", "nodes", f"{len(nodes)} answer, on {', '.join(sorted({node.host for node in nodes}))}.")
    if len(versions := sorted({__version__, *(node.version for node in nodes)})) > 1:
        advice = "Finish the upgrade, and start every node again."
        yield Finding("warning", "nodes", f"Several releases are in use: {', '.join(versions)}.", advice)
    if len(urls := sorted({node.url for node in nodes})) > 1:
        advice = "Give all the same --public-url, or links and sign-ins hold for one node only."
        yield Finding("warning", "nodes", f"They have different addresses: {', '.join(urls)}.", advice)
    for node in nodes:
        if (apart := max(asked - node.time, node.time - answered)) > CLOCK_SECONDS:
            advice = "Run NTP on both. Events' times and the ends of locks depend on it."
            yield Finding("warning", "clock", f"The clock of {node.host} is {apart:,.0f} s from this one.", advice)


def _check_secret(nodes: list[SelfReport]) -> Finding:
    if lacking := sorted({node.host for node in nodes if node.unreadable_keys}):
        advice = "Give every node the IMPASTO_SECRET_KEY that they were saved under, or save the keys again."
        return Finding("fault", "secret key", f"Saved API keys do not open on {', '.join(lacking)}.", advice)
    marks = {node.secret_mark for node in nodes}
    if len(marks) > 1 or (marks == {None} and len({(node.host, node.folder) for node in nodes}) > 1):
        advice = "Set the same IMPASTO_SECRET_KEY on all, or an API key that one saves will not open on another."
        return Finding("warning", "secret key", "The nodes do not share one.", advice)
    return Finding("ok", "secret key", "None is needed yet." if marks == {None} else "It opens all saved API keys.")


def check_surroundings(each: list[Surroundings]) -> Iterator[Finding]:
    if low := [around.open_files for around in each if 0 <= around.open_files < _ENOUGH_FILES]:
        advice = "Each socket takes one. Raise it in limits.conf, or with LimitNOFILE in a systemd unit."
        yield Finding("warning", "open files", f"The server may have {min(low):,} at once.", advice)
    for name, job, having in (
        ("Chromium", "Pictures of HTML blocks", [around.has_chromium for around in each]),
        ("ffmpeg", "MP4 exports", [around.has_ffmpeg for around in each]),
    ):
        if all(having):
            yield Finding("ok", name, "It is installed.")
        elif any(having):
            yield Finding("warning", name, "Only some nodes have it.", f"{job} need it. Install it on all.")
        else:
            yield Finding("note", name, "It is not on the server's PATH.", f"{job} need it, and nothing else does.")


def check_public_url(url: str) -> Finding:
    """No token is sent there, since a wrong address may be a stranger's."""

    def finding(is_fault: bool, found: str, advice: str) -> Finding:
        return Finding("fault" if is_fault else "warning", "public URL", f"{url} {found}.", advice)

    try:
        parts = urlsplit(url)
        if parts.path.strip("/"):
            return finding(True, "has a path", "Impasto must have a host name, or a port, to itself.")
        is_local = _is_loopback(parts.hostname or "")
        with httpx.Client(timeout=_SECONDS, verify=httpx.create_ssl_context(), trust_env=not is_local) as http:
            health = http.get(f"{url.rstrip('/')}/healthz")
            socket = http.get(f"{url.rstrip('/')}/sync/-", headers=_UPGRADE)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        advice = "Check DNS, the proxy and its certificate. SSL_CERT_FILE names an authority of your own."
        return finding(False, f"cannot be reached from here: {cause(error, '')}", advice)
    if b"FOREIGN_HOST" in health.content:
        return finding(True, "is not a name that the server knows", "Start every node with this --public-url.")
    if health.content != b'{"ok":true}':
        return finding(True, f"answers {health.status_code}, and not as Impasto", "Point the proxy at the nodes.")
    # With no token, a socket is refused with 403, and a plain request with 401.
    if socket.status_code != 403:
        return finding(
            True, "does not pass WebSockets on", "Have the proxy forward the Upgrade and Connection headers."
        )
    if parts.scheme == "http" and not is_local:
        return finding(False, "has no TLS", "Tokens cross the network in the clear. Put a TLS proxy in front.")
    return Finding("ok", "public URL", f"{url} reaches Impasto, with WebSockets.")


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
