"""The same as `editors`, with each editor also moving its cursor 30 times a second."""

from collections.abc import Iterator

from loadtests.editors import SERVERS, compare
from loadtests.harness import Row


def measure() -> Iterator[Row]:
    return compare(SERVERS, cursors=True)
