"""Changes inside a text. Positions count code points."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from os.path import commonprefix

Splice = tuple[int, str, str]
"""Position, removed text, inserted text. In a list, each position counts after the splices before it."""

Run = tuple[int, int]
"""A start and a length."""

_TOKEN = re.compile(r"[A-Za-z0-9_\u00c0-\u052f]+|.", re.DOTALL)
_MAX_DIFFED_TOKENS = 1_000  # SequenceMatcher is quadratic.


def spliced(text: str, splices: Iterable[Splice]) -> str:
    for position, removed, inserted in splices:
        text = text[:position] + inserted + text[position + len(removed) :]
    return text


def diff(before: str, after: str) -> list[Splice]:
    """Typing and deleting are found exactly. A rewrite replaces whole words, so that undo never mixes two words."""
    head = len(commonprefix([before, after]))
    tail = len(commonprefix([before[head:][::-1], after[head:][::-1]]))
    removed, inserted = before[head : len(before) - tail], after[head : len(after) - tail]
    if not removed or not inserted:
        return [(head, removed, inserted)] if removed or inserted else []
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    first = len(commonprefix([old, new]))
    last = len(commonprefix([old[first:][::-1], new[first:][::-1]]))
    position = sum(map(len, old[:first]))
    old, new = old[first : len(old) - last], new[first : len(new) - last]
    if len(old) + len(new) > _MAX_DIFFED_TOKENS:
        return [(position, "".join(old), "".join(new))]
    splices = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        inserted = "".join(new[new_start:new_end])
        if tag != "equal":
            splices.append((position, "".join(old[old_start:old_end]), inserted))
        position += len(inserted)
    return splices
