"""Rate limits, and the bounds on what a token or a connection can make the server hold."""

import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress

import grpc
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from impasto.client import Client as Sdk
from tests.support.grpc import Grpc
from tests.support.operations import box
from tests.support.server import Server, eventually
from tests.support.yjs import UPDATE, Client, sync_url

LIMITS = {
    "IMPASTO_CALLS_PER_SECOND": "10",
    "IMPASTO_MESSAGES_PER_SECOND": "50",
    "IMPASTO_CALLS_AT_ONCE": "3",
    "IMPASTO_SOCKETS_AT_ONCE": "2",
    "IMPASTO_MIB_AT_ONCE": "1",
    "IMPASTO_STALL_SECONDS": "1",
}


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("strict") / "data", environment=LIMITS).start()
    yield server
    assert (server.stop(), server.errors()) == (0, [])


@pytest.fixture
def user(strict):
    made = eventually(lambda: strict.user(role="owner")).create()
    made.edit(box("a"))
    return made


def raw(user, request_line, *headers, body=b""):
    line = socket.create_connection(("127.0.0.1", user.server.port), timeout=60)
    head = [f"{request_line} HTTP/1.1", "host: 127.0.0.1", f"authorization: Bearer {user.token}", *headers, "", ""]
    line.sendall("\r\n".join(head).encode() + body)
    return line


def rest_of(line):
    """All that comes until the server hangs up."""
    received = b""
    with line, suppress(ConnectionResetError):
        while chunk := line.recv(2**16):
            received += chunk
    return received


def first_refusal(user, reason):
    def ask():
        response = user.request("GET", "/api/tools/stats")
        return reason in response.json().get("reason", "") and [response]

    return eventually(ask)[0]


def test_calls_past_the_rate_are_refused_on_each_transport_and_the_sdk_waits(strict, user):
    response = first_refusal(user, "10 calls a second")
    assert (response.status_code, response.headers["retry-after"]) == (429, "1")
    assert response.json()["code"] == "RATE_LIMITED"
    assert strict.owner.attempt("list_canvases")["ok"]
    with grpc.insecure_channel(strict.grpc) as channel:
        call = channel.unary_unary("/impasto.v1.Canvas/ListCanvases")
        metadata = [("authorization", f"Bearer {user.token}")]
        with pytest.raises(grpc.RpcError, match="RATE_LIMITED") as refused:
            [call(b"", metadata=metadata) for _ in range(1_000)]
    assert refused.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    eventually(lambda: user.request("GET", "/mcp").status_code == 429)
    with Sdk(url=strict.url, token=user.token) as sdk:
        for number in range(5):
            assert sdk.call("edit_canvas", canvasId=user.id, operations=[box(f"b{number}")]).revision == 3 + number


def test_p1_edits_past_the_rate_are_slowed_and_none_is_lost(user):
    client = Client(user).connect()
    for number in range(80):
        client.send(UPDATE, client.made(lambda n=number: client.elements["a"].update({"pos": [n + 1, 0]})))
    assert client.settle().close_code is None
    client.disconnect()
    assert (user.elements()["a"]["x"], user.revision()) == (80, 82)


def test_a_cancelled_grpc_stream_gives_its_place_back(user):
    client = Grpc(user)

    def watches():
        stream = client.invoke("WatchEvents", afterRevision=1)
        with suppress(grpc.RpcError):
            return next(stream) and stream

    streams = [eventually(watches) for _ in range(2)]
    assert not watches()
    streams[0].cancel()
    assert eventually(watches)


def test_a_token_has_only_so_many_calls_and_sockets_at_once(user):
    url, asked = f"{sync_url(user)}/{user.id}?token={user.token}", {"since": 2, "waitSeconds": 60}
    with connect(url, proxy=None), connect(url, proxy=None), pytest.raises(InvalidStatus, match="429"):
        connect(url, proxy=None)
    other = user.server.owner.on(user)
    with ThreadPoolExecutor(3) as pool:
        waits = [pool.submit(eventually, lambda: user.attempt("get_changes", **asked)["ok"]) for _ in range(3)]
        first_refusal(user, "3 calls at once")
        other.edit(box("b"))
    assert all(waited.result() for waited in waits)
    eventually(lambda: user.attempt("read_canvas")["ok"])


def test_large_bodies_and_messages_take_turns(user):
    client, text = Client(user).connect(), "x" * 90_000
    with raw(user, "POST /api/import", "content-length: 1000000") as slow, ThreadPoolExecutor(1) as pool:

        def send_both():
            eventually(lambda: "1 MiB of requests" in user.try_edit(box("a", text=text)).get("reason", ""))
            with suppress(ConnectionClosed):
                client.edit(lambda: [client.put(f"t{number}", text=text, kind="html") for number in range(8)])
            return client.settle().close_code  # Here, or the slow request might end before the server has read this.

        sent = pool.submit(send_both)
        while not wait([sent], 0.1).done:
            slow.sendall(b" " * 1_000)
    assert sent.result() == 1013
    eventually(lambda: client.connect().close_code is None)
    client.disconnect()
    eventually(lambda: len(user.export().get("elements", ())) == 9)


def test_connections_that_stall_or_never_end_their_headers_are_dropped(user):
    address = "127.0.0.1", user.server.port
    with ExitStack() as stack:
        silent, headless, endless, piling = (
            stack.enter_context(socket.create_connection(address, 60)) for _ in range(4)
        )
        headless.sendall(b"GET /healthz HTTP/1.1\r\nhost: ")
        bodiless = raw(user, "POST /api/tools/read_canvas", "content-length: 100", body=b"{")
        with pytest.raises(ConnectionError):
            endless.sendall(b"GET /healthz HTTP/1.1\r\ncookie: " + b"x" * 50_000_000)
        with suppress(ConnectionError):
            piling.sendall(b"GET /healthz HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n" * 2_000)
        assert rest_of(piling).count(b"200 OK") < 1_000
        assert [rest_of(line) for line in (silent, headless, bodiless)] == [b""] * 3
