"""Which font files a family has on this machine: those in bundled_fonts.json, and those that the server fetched."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

FONT_FOLDER = Path(__file__).parent.parent / "static" / "fonts"
FOLDER_VARIABLE = "IMPASTO_FETCHED_FONTS"
"""The server sets it, and its workers inherit it. It names a folder with a folder for each family."""
INDEX = "family.json"

_GENERIC = {
    **dict.fromkeys(("", "sans", "sansserif", "systemui"), "inter"),
    **dict.fromkeys(("mono", "monospace"), "jetbrainsmono"),
    "serif": "playfairdisplay",
}


class Bundled(msgspec.Struct):
    kind: str
    weights: list[int]
    italic: bool


class Cut(NamedTuple):
    """One file of a family."""

    family: str
    weight: int
    italic: bool

    @property
    def name(self) -> str:
        weight = {400: "Regular", 700: "Bold"}.get(self.weight, self.weight)
        return f"{self.family.replace(' ', '')}-{weight}{'Italic' * self.italic}"

    @property
    def path(self) -> Path:
        return (FONT_FOLDER if self.family in BUNDLED else folder_of(self.family)) / f"{self.name}.ttf"

    @property
    def url(self) -> str:
        return f"/fonts/{'' if self.family in BUNDLED else f'fetched/{key_of(self.family)}/'}{self.name}.ttf"


@lru_cache(maxsize=1024)
def key_of(name: str) -> str:
    """The same however a family is typed. Of a CSS list, only the first counts."""
    key = re.sub("[^a-z0-9]", "", name.partition(",")[0].lower())
    return _GENERIC.get(key, key)


BUNDLED = msgspec.json.decode(Path(__file__).with_name("bundled_fonts.json").read_bytes(), type=dict[str, Bundled])

_found = {
    key_of(family): tuple(
        Cut(family, weight, italic) for italic in sorted({False, has.italic}) for weight in has.weights
    )
    for family, has in BUNDLED.items()
}


def folder_of(family: str) -> Path:
    return Path(os.environ[FOLDER_VARIABLE], key_of(family))


def cuts_of(name: str) -> tuple[Cut, ...]:
    """Empty for a family that is not here. A fetched one's folder appears whole, and never changes."""
    key = key_of(name)
    if key not in _found and FOLDER_VARIABLE in os.environ and (index := folder_of(name) / INDEX).exists():
        _found[key] = msgspec.json.decode(index.read_bytes(), type=tuple[Cut, ...])
    return _found.get(key, ())


def nearest(cuts: Sequence[Cut], weight: int, italic: bool) -> Cut:
    """By the font matching of CSS Fonts 4, so that a browser picks the same file."""

    def distance(cut: Cut) -> tuple[bool, int, int]:
        if 400 <= weight <= 500:
            side = 0 if weight <= cut.weight <= 500 else 1 if cut.weight < weight else 2
        else:
            side = cut.weight > weight if weight < 400 else cut.weight < weight
        return cut.italic != italic, side, abs(cut.weight - weight)

    return min(cuts, key=distance)
