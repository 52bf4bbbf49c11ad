"""Text as it is copied out of a chat."""

import re

_OPENING = re.compile(r"\ufeff?(\s*+)```[\w-]*+[ \t]*+(?=\r?\n)")


def unfenced(text: str) -> str:
    """Without a code fence round the whole of it. Line numbers stay the same."""
    found, body = _OPENING.match(text), text.rstrip()
    return found[1] + body[found.end() : -3] if found and body.endswith("\n```") else text
