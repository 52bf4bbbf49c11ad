"""What a check found."""

import re
from typing import Literal

from msgspec import Struct


class Finding(Struct, omit_defaults=True):
    status: Literal["ok", "note", "warning", "fault"]
    """A fault stops the server, or some of its work, or can lose edits. A warning may lead to one."""
    check: str
    found: str
    advice: str = ""


def cause(error: BaseException, url: str) -> str:
    """Another library's words, which may repeat a URL or, if it is malformed, any piece of its password."""
    text = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    passwords = re.findall(r"(?:^|,)\s*(?:\w+:?//)?(?:[^:@]*:)?(.*?)@(?=[^@]*(?:,\s*\w+://|$))", url)
    passwords += re.findall(r"password\s*=\s*('[^']*'|[^&\s]*)", url)
    pieces = {piece for password in passwords for piece in re.findall(r"\w+", password)}
    return re.sub(r"\w+", lambda word: "***" if word[0] in pieces else word[0], text)
