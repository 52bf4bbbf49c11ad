"""Showing a canvas's browsers which agents are at work. None of it is stored."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from msgspec.structs import asdict

from impasto.canvas.actors import Actor
from impasto.canvas.views import View
from impasto.sync.peer import Peer

_TICK = 0.05
_MAX_IDS = 200
_MAX_AGENTS = 32


class Agents:
    def __init__(self, peers: set[Peer]) -> None:
        self._peers = peers
        self._waiting: Counter[Actor] = Counter()
        self._unsent: dict[Actor, dict[str, None]] = {}
        self._views: dict[Actor, View] = {}

    def acted(self, agent: Actor, touched: Iterable[str] = (), view: View | None = None) -> None:
        """A busy agent costs the browsers one notice a tick, however many calls it makes."""
        if not self._peers or (len(self._unsent) >= _MAX_AGENTS and agent not in self._unsent):
            return
        if not self._unsent:
            asyncio.get_running_loop().call_later(_TICK, self._flush)
        ids = self._unsent.setdefault(agent, {})
        ids.update(dict.fromkeys(islice(touched, _MAX_IDS - len(ids))))
        if view is not None:
            self._views[agent] = view

    @contextmanager
    def waiting(self, agent: Actor) -> Iterator[None]:
        """While an agent waits for changes, people can see that a comment would be heard."""
        self._waiting[agent] += 1
        self.acted(agent)
        try:
            yield
        finally:
            self._waiting -= Counter([agent])
            self.acted(agent)

    def introduce(self, peer: Peer) -> None:
        for agent in islice(self._waiting, _MAX_AGENTS):
            self._tell(peer, agent, [])

    def _flush(self) -> None:
        unsent, self._unsent = self._unsent, {}
        for agent, ids in unsent.items():
            for peer in self._peers:
                self._tell(peer, agent, list(ids))
        self._views = {}

    def _tell(self, peer: Peer, agent: Actor, ids: list[str]) -> None:
        view = self._views.get(agent)
        shown = view and asdict(view) | {"selection": view.selection[:_MAX_IDS]}
        peer.notify("agent", actor=agent, ids=ids, waiting=agent in self._waiting, view=shown)
