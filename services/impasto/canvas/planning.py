"""Choosing where the things on a board should go, from a few words about the layout that is wanted."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from impasto.canvas.geometry import Box
from impasto.canvas.paper import MARGINS
from impasto.canvas.templates import Template, orientation_of, stretched

_GAP = 16
_HERO_SHARE = 0.4
_PATTERNS = {
    "Grid": {"grid", "gallery", "tiles", "even", "equal", "dashboard"},
    "Columns": {"row", "horizontal", "columns", "across", "timeline"},
    "Stack": {"stack", "stacked", "vertical", "list", "rows"},
    "Hero and grid": {"hero", "feature", "featured", "magazine", "poster", "headline", "banner"},
}
_FILLER = {"a", "an", "and", "for", "or", "the", "with", "over", "under", "one", "of", "in", "on"}


class Plan(NamedTuple):
    title: str
    places: list[tuple[str, Box]]
    """Each with its name, in reading order."""


def best_template(area: Box, count: int | None, words: str, templates: Sequence[Template]) -> Template | None:
    """Among those with that many slots, or any number for None."""
    fitting = (template for template in templates if count in (None, len(template.slots)))
    return max(fitting, key=lambda template: _fit(template, area, _words(words)), default=None)


def _fit(template: Template, area: Box, wanted: set[str]) -> tuple[int, bool]:
    named = 2 * len(wanted & _words(template.name)) + len(wanted & _words(template.description))
    return named, template.orientation == orientation_of(area)


def choose(area: Box, count: int | None, words: str, best: Template | None, *, has_primary: bool) -> Plan:
    """The best template, unless a plain pattern suits the words or the board better."""
    wanted = _words(words)
    fit = _fit(best, area, wanted) if best else (0, False)
    pattern = max(_PATTERNS, key=lambda name: len(wanted & _PATTERNS[name]))
    named = len(wanted & _PATTERNS[pattern])
    # A built-in that only has "grid" in its name is no grid.
    is_plain = count is not None and named and (pattern == "Grid" or named > fit[0])
    if best is not None and not is_plain and (count is None or any(fit)):
        return Plan(best.name, [(slot.name, stretched(slot.box, area)) for slot in best.slots])
    assert count is not None
    if has_primary and not named:
        pattern = "Hero and grid"
    inner = area.grown(-min(MARGINS["edge"] + min(area[2:]) / 50, min(area[2:]) / 8))
    boxes = _pattern(pattern, inner, count)
    return Plan(pattern, [(f"Slot {number}", box) for number, box in enumerate(boxes, 1)])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold())) - _FILLER


def _pattern(name: str, area: Box, count: int) -> list[Box]:
    if name == "Hero and grid" and count > 1:
        hero = area._replace(height=area.height * _HERO_SHARE)
        top = hero.bottom + min(_GAP, area.height / 20)
        return [hero, *_pattern("Grid", Box(area.x, top, area.width, area.bottom - top), count - 1)]
    squarest = min(count, max(1, round(math.sqrt(count * area.width / area.height) + 0.2)))
    columns = {"Columns": count, "Stack": 1}.get(name, squarest)
    rows = _shares(area.y, area.height, math.ceil(count / columns))
    return [
        Box(x, y, width, height)
        for row, (y, height) in enumerate(rows)
        for x, width in _shares(area.x, area.width, min(columns, count - row * columns))
    ]


def _shares(start: float, length: float, count: int) -> list[tuple[float, float]]:
    gap = min(_GAP, length / count / 4)
    size = (length - gap * (count - 1)) / count
    return [(start + number * (size + gap), size) for number in range(count)]
