"""Cutting a whole document into small updates, since pycrdt holds the interpreter while it applies one."""

from array import array
from collections.abc import Iterator
from functools import partial

from impasto.sync.update import Id, Item, read_items
from impasto.sync.wire import Reader, number

_PIECE_BYTES = 100_000
_NONE = number(0)


class _Outline:
    """One client's items without their content. Item `n` lies between entries `n` and `n + 1` of each array."""

    def __init__(self, reader: Reader, client: int) -> None:
        self._reader, self._client = reader, client
        self.offsets, self.ticks = array("q", [reader.position]), array("q", [0])
        self.needs: dict[int, list[Id]] = {}
        """For an item, its neighbours and parent among other clients' items."""

    def append(self, item: Item) -> None:
        clock, length, _, left, right, parent, _, _ = item
        for other in left, right, parent:
            if isinstance(other, tuple) and other[0] != self._client:
                self.needs.setdefault(len(self.ticks) - 1, []).append(other)
        self.offsets.append(self._reader.position)
        self.ticks.append(clock + length)


def pieces(document: bytes, size: int = _PIECE_BYTES) -> list[bytes]:
    """Updates of about `size` that add up to the document. None rests on a later one, and the last deletes."""
    if len(document) <= size:
        return [document]
    reader = Reader(document)
    outlines = read_items(reader, partial(_Outline, reader))
    cut = []
    for piece in _divided(outlines, size):
        parts = [number(len(piece))]
        for client, (first, end) in sorted(piece.items(), reverse=True):
            own = outlines[client]
            parts += number(end - first), number(client), number(own.ticks[first])
            parts.append(document[own.offsets[first] : own.offsets[end]])
        cut.append(b"".join([*parts, _NONE]))
    return [*cut, _NONE + document[reader.position :]]


def _divided(outlines: dict[int, _Outline], size: int) -> Iterator[dict[int, tuple[int, int]]]:
    """For each piece, the range of each client's items that is in it."""
    piece: dict[int, tuple[int, int]] = {}
    room = size
    for client, at in _in_causal_order(outlines):
        if room <= 0:
            yield piece
            piece, room = {}, size
        piece[client] = piece[client][0] if client in piece else at, at + 1
        offsets = outlines[client].offsets
        room -= offsets[at + 1] - offsets[at]
    yield piece


def _in_causal_order(outlines: dict[int, _Outline]) -> Iterator[tuple[int, int]]:
    """Each item, as its client and its number, after all that it needs."""
    taken = dict.fromkeys(outlines, 0)

    def is_missing(tick: Id) -> bool:
        return tick[1] >= outlines[tick[0]].ticks[taken[tick[0]]]

    wanted = [(client, own.ticks[-1] - 1) for client, own in outlines.items()]
    while wanted:
        client = wanted[-1][0]
        if not is_missing(wanted[-1]):
            wanted.pop()
        elif missing := next(filter(is_missing, outlines[client].needs.get(taken[client], ())), None):
            wanted.append(missing)
        else:
            yield client, taken[client]
            taken[client] += 1
