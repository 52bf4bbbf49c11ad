"""Short random ids."""

import base64
import os


def random_id(length: int) -> str:
    """Lower-case letters and digits, five bits each."""
    return base64.b32encode(os.urandom(5 * (length // 8 + 1))).decode().lower()[:length]


def request_id() -> str:
    """Ties together the log lines of one request."""
    return os.urandom(6).hex()
