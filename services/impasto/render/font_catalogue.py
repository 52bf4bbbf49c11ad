"""The families that can be chosen: the bundled ones and those of Google Fonts. Searching needs no network."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from rapidfuzz import fuzz, process

from impasto.render.families import BUNDLED, Cut, cuts_of, key_of, nearest

FontKind = Literal["sans", "serif", "display", "handwriting", "mono"]

_FAVOURITES = (
    "Inter, Playfair Display, JetBrains Mono, Roboto, Open Sans, Montserrat, Poppins, Lato, DM Sans, Manrope, "
    "Space Grotesk, Plus Jakarta Sans, Outfit, Work Sans, Lora, Merriweather, Fraunces, DM Serif Display, "
    "Source Serif 4, Libre Baskerville, Bebas Neue, Anton, Oswald, Abril Fatface, Archivo Black, Caveat, Pacifico, "
    "Dancing Script, Permanent Marker, Fira Code, IBM Plex Mono, Space Mono"
)
"""Our own choice of safe ones, to come first where a search leaves the order open."""


class Family(NamedTuple):
    name: str
    kind: str
    weights: list[int]
    italics: list[int]
    scripts: list[str]

    def public(self) -> dict[str, object]:
        shown = {"family": self.name, "kind": self.kind, "weights": self.weights, "italic": bool(self.italics)}
        return {**shown, **({"ready": True} if cuts_of(self.name) else {})}

    def cuts(self) -> list[Cut]:
        return [
            Cut(self.name, weight, bool(italic)) for italic in (0, 1) for weight in (self.weights, self.italics)[italic]
        ]


@cache
def _families() -> dict[str, Family]:
    found = {}
    for line in Path(__file__).with_suffix(".tsv").read_text().splitlines():
        name, kind, *hundreds, scripts = line.split("\t")
        upright, italic = ([int(digit) * 100 for digit in digits] for digits in hundreds)
        found[key_of(name)] = Family(name, kind, upright, italic, scripts.split())
    for name, has in BUNDLED.items():
        known = found.get(key_of(name), Family(name, has.kind, [], [], ["latin"]))
        found[key_of(name)] = known._replace(weights=has.weights, italics=has.weights if has.italic else [])
    first = dict.fromkeys(map(key_of, _FAVOURITES.split(",")))
    rest = sorted(
        found, key=lambda key: (found[key].name not in BUNDLED or "Noto" in found[key].name, -len(found[key].cuts()))
    )
    return {key: found[key] for key in (*first, *rest)}


def family_named(name: str) -> Family | None:
    return _families().get(key_of(name))


def near_names(name: str) -> list[str]:
    found = process.extract(key_of(name), list(_families()), scorer=fuzz.ratio, limit=3, score_cutoff=70)
    return [_families()[key].name for key, _, _ in found]


def search(query: str, kind: FontKind | None, weights: Collection[int]) -> list[Family]:
    """Each word must be in the name, or be the kind or a script. Names that start with the query come first."""
    words, start = query.lower().split(), "".join(filter(str.isalnum, query.lower()))
    found = [
        (key != start, not key.startswith(start), family)
        for key, family in _families().items()
        if kind in (None, family.kind)
        and set(weights) <= set(family.weights)
        and ((start and start in key) or all(_has(family, word) for word in words))
    ]
    return [family for *_, family in sorted(found, key=lambda entry: entry[:2])]


def _has(family: Family, word: str) -> bool:
    return word in family.name.lower() or word == family.kind or any(word in name.split("-") for name in family.scripts)


def unknown_family(name: str) -> str:
    near = near_names(name)
    advice = f"Did you mean {' or '.join(near)}?" if near else "search_fonts lists the families."
    return f"{name[:80]!r} is not in Google Fonts, so a bundled font stands in. {advice}"


def style_hints(name: str, weight: int, italic: bool) -> list[str]:
    """What will not look as it was asked for, in a family that exists."""
    if (family := family_named(name)) is None:
        return []
    cut, hints = nearest(cuts_of(name) or family.cuts(), weight, italic), []
    if cut.weight != weight:
        offered = ", ".join(map(str, family.italics if cut.italic else family.weights))
        hints.append(f"{family.name} has no weight {weight}, so {cut.weight} is drawn. It has {offered}.")
    if italic and not cut.italic:
        hints.append(f"{family.name} has no italics, so its letters are slanted.")
    return hints
