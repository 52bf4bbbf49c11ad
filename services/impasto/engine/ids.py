"""Short random ids."""

import os

_LETTERS = b"abcdefghijklmnopqrstuvwxyz234567" * 8


def random_id(length: int) -> str:
    """Lower-case letters and digits, five bits each."""
    return os.urandom(length).translate(_LETTERS).decode()


def request_id() -> str:
    """Ties together the log lines of one request."""
    return random_id(12)
