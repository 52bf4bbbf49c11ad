"""How long to fuzz, and damaging real inputs."""

import json
import os
import re
from copy import deepcopy
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

TIMES = int(os.environ.get("FUZZ_TIMES", "0"))
"""Set by loadtests/fuzz.py. Without it every run tries the same few inputs."""


def examples(count):
    return settings(
        max_examples=round(count * (TIMES or 1)),
        derandomize=not TIMES,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
        print_blob=True,
    )


def report(*row):
    """For the tables of loadtests/fuzz.py."""
    if path := os.environ.get("FUZZ_REPORT"):
        with Path(path).open("a") as file:
            print(json.dumps(row), file=file)


chances = st.randoms(use_true_random=True)
"""A failure prints the seed. Drawing each choice from Hypothesis would cost more than the code under test."""

_PIECES = re.compile(r"\w+|\s+|.", re.DOTALL)
_NUMBERS = ["0", "-1", "1e999", "1e-999", "1e300", "nan", "inf", "0.0000001", "9" * 30, "9" * 5_000, "²", "٣", "", "."]
_NASTY = [*"\0\t\r\n\\\"'`<>&%#$^_{}[]()|*,;:=-~@\ufeff\u202e\u2028\u0301😀語", "null", "&#0;", "&#xD800;", *_NUMBERS]
_VALUES = [
    None,
    True,
    0,
    -1,
    0.5,
    1e-300,
    1e300,
    2**70,
    "",
    "a",
    "\0",
    "x" * 300,
    [],
    {},
    [[]],
    [None],
    [[0, 0]],
    {"a": 1},
]


def mutated(chance, text, others=()):
    """With a few of its words dropped, repeated, moved, or replaced by troublesome ones or by those of `others`."""
    pieces = _PIECES.findall(text)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(len(pieces) + 1)
        end, roll = at + chance.choice([0, 1, 1, 1, 3, 10]), chance.random()
        if roll > 0.7 and (numbers := [at for at, piece in enumerate(pieces) if piece[:1].isdigit()]):
            pieces[chance.choice(numbers)] = chance.choice(_NUMBERS)
        elif roll < 0.3:
            pieces[at:end] = [chance.choice(_NASTY)]
        elif roll < 0.45:
            pieces[at:end] *= chance.choice([0, 2, 2, 40, 1_200])
        else:
            donor = _PIECES.findall(chance.choice([text, *others]))
            start = chance.randrange(len(donor))
            pieces[at:end] = donor[start : start + chance.choice([1, 1, 3, 12])]
    return "".join(pieces)[:100_000]


def mutated_value(chance, value):
    """A copy of a JSON value, with a few of its parts dropped, or replaced by troublesome ones or by other parts."""
    holder = [deepcopy(value)]
    for _ in range(chance.choice([1, 1, 2, 4])):
        places = list(_places(holder))
        (parent, key), (other, other_key), roll = chance.choice(places), chance.choice(places), chance.random()
        if roll < 0.15 and parent is not holder:
            del parent[key]
        elif roll < 0.35 and isinstance(parent[key], str):
            parent[key] = mutated(chance, parent[key] or "a")
        elif roll < 0.55:
            alike = [part[name] for part, name in places if name == key]
            parent[key] = deepcopy(chance.choice([other[other_key], *alike]))
        else:
            parent[key] = deepcopy(chance.choice(_VALUES))
    return holder[0]


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def damaged(chance, content):
    changed = bytearray(content)
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(changed))
        changed[at : at + chance.randrange(2)] = chance.choice(
            [b"", bytes([chance.randrange(256)]), bytes([chance.randrange(12)]), bytes([changed[at] ^ 1])]
        )
    return bytes(changed)
