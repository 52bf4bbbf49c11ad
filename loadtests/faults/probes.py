"""What must hold on every node at every moment. A node may fail to answer, but it may not answer wrongly."""

from collections import deque
from collections.abc import Callable
from random import Random

from loadtests.faults.agents import Agent
from loadtests.faults.calling import Envelope, over_http, request
from loadtests.faults.ledger import MARK, Ledger
from tests.support.server import Server

_TOKENS_KEPT = 10
"""So that a token which a node knew before its fault is revoked during it."""


class Probes:
    def __init__(self, ledger: Ledger, owner: str, canvases: list[str], rival: Agent, random: Random) -> None:
        """`rival` is an agent on a canvas that another has locked."""
        self._ledger, self._owner, self._canvases, self._rival, self._random = ledger, owner, canvases, rival, random
        self._tokens: deque[Envelope] = deque()
        self._revoked: Envelope | None = None

    def each(self) -> list[Callable[[Server], None]]:
        reads = [lambda node, canvas=canvas: self._read(node, canvas) for canvas in self._canvases]
        return [*reads, self._list, self._use_new_token, self._use_revoked_token, self._write_past_lock]

    def replace_token(self, nodes: list[Server]) -> None:
        """Revoke the oldest, and make another."""

        def ask(method: str, path: str, body: object = None) -> Envelope:
            return request(self._random.choice(nodes), self._owner, method, path, body, 20)

        if len(self._tokens) > 2 and ask("DELETE", f"/api/tokens/{(oldest := self._tokens.popleft())['id']}")["ok"]:
            self._revoked = oldest
        grant = {"name": "Passing", "kind": "human", "role": "viewer"}
        while len(self._tokens) < _TOKENS_KEPT and (made := ask("POST", "/api/tokens", grant))["ok"]:
            self._tokens.append(made)

    def _read(self, node: Server, canvas: str) -> None:
        write = self._ledger.latest[canvas]
        question = {"canvasId": canvas, "ids": [write.element], "detail": "full"}
        if _is_verdict(answer := over_http(node, self._owner, "read_canvas", question)):
            is_seen = write.mark in MARK.findall(str(answer))
            self._ledger.expect("a read sees an acknowledged write", is_seen, f"{node.path.name}: {write}: {answer}")

    def _list(self, node: Server) -> None:
        write = self._ledger.latest[self._random.choice(self._canvases)]
        if _is_verdict(answer := over_http(node, self._owner, "list_canvases", {"query": write.mark})):
            is_seen = [canvas["canvasId"] for canvas in answer.get("canvases", ())] == [write.canvas]
            self._ledger.expect("a search sees an acknowledged write", is_seen, f"{node.path.name}: {write}: {answer}")

    def _use_new_token(self, node: Server) -> None:
        if not self._tokens:
            return
        token = self._tokens[-1]
        if _is_verdict(answer := request(node, token["token"], "GET", "/api/session")) and token in list(self._tokens):
            self._ledger.expect("a new token works", answer["ok"], f"{node.path.name}: {answer}")

    def _use_revoked_token(self, node: Server) -> None:
        if (token := self._revoked) and _is_verdict(answer := request(node, token["token"], "GET", "/api/session")):
            self._ledger.expect("a revoked token is refused", not answer["ok"], f"{node.path.name}: {answer}")

    def _write_past_lock(self, node: Server) -> None:
        if _is_verdict(answer := self._rival.write_once([node], 3)):
            self._ledger.expect("a lock holds", answer.get("code") == "UI_LOCKED", f"{node.path.name}: {answer}")


def _is_verdict(answer: Envelope) -> bool:
    return answer["ok"] or answer["kind"] != "failed"
