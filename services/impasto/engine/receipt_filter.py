"""Knowing, without a query, that a request id is new to a canvas. It takes four bytes an id."""

from zlib import crc32

from msgspec import Struct

_SHELVES = 64


class ReceiptFilter(Struct, array_like=True):
    marks: dict[int, bytearray] = {}

    def add(self, user: str, request_id: str) -> None:
        shelf, mark = _place(user, request_id)
        self.marks.setdefault(shelf, bytearray()).extend(mark)

    def may_hold(self, user: str, request_id: str) -> bool:
        """No is certain. After a million ids, yes is wrong for about one new id in 4,000."""
        shelf, mark = _place(user, request_id)
        return mark in self.marks.get(shelf, b"")


def _place(user: str, request_id: str) -> tuple[int, bytes]:
    number = crc32(f"{user} {request_id}".encode(errors="replace"))
    return number % _SHELVES, number.to_bytes(4)
