"""The routes that an undo may bring back, so that taking back a move leaves the picture as it was."""

from collections.abc import Mapping

from impasto.canvas.geometry import route_of
from impasto.canvas.kinds import KINDS
from impasto.canvas.routing.router import Proposed
from impasto.canvas.schema import ELEMENTS, Key
from impasto.canvas.undo import Entry


def recalled_routes(turn: str, histories: Mapping[Key, list[Entry]], *, undone: bool) -> dict[str, Proposed]:
    """Each arrow's route from just before the turn or, for a redo, from just after it."""
    routes = {}
    for (root, key), history in histories.items():
        if root != ELEMENTS or not KINDS[history[0].change.after["kind"]].bindings:
            continue
        own = [index for index, entry in enumerate(history) if entry.turn == turn]
        if own and (past := history[: own[0] if undone else own[-1] + 1]):
            arrow = {name: value for entry in past for name, value in entry.change.after.items()}
            routes[key] = Proposed(route_of(arrow), arrow.get("labelAt"), history[own[0 if undone else -1]].revision)
    return routes
