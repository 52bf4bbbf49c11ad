"""Layout templates: slots on the unit square."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Literal

from msgspec import Meta, Struct

from impasto.canvas.geometry import Box
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import ONE_LINE, Fraction, Id, Name, rounded

Orientation = Literal["portrait", "landscape", "square"]
MAX_SLOTS = 50
_SLACK = 0.001


class TemplateSlot(Struct, forbid_unknown_fields=True):
    id: Id
    name: Name
    x: Fraction
    y: Fraction
    width: Annotated[float, Meta(gt=0, le=1)]
    height: Annotated[float, Meta(gt=0, le=1)]

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.width, self.height)


class Template(Struct, forbid_unknown_fields=True, kw_only=True):
    id: str = ""
    name: Annotated[str, Meta(min_length=1, max_length=120, pattern=ONE_LINE)]
    description: Name = ""
    orientation: Orientation
    slots: Annotated[list[TemplateSlot], Meta(min_length=1, max_length=MAX_SLOTS)]

    @property
    def source(self) -> str:
        return "built-in" if self.id.startswith("builtin:") else "user"


def check_slots(slots: Sequence[TemplateSlot]) -> None:
    for slot in slots:
        if max(slot.box.right, slot.box.bottom) > 1 + _SLACK:
            raise invalid("INVALID_TEMPLATE", f"{quoted(slot.name)} crosses the board's edge.", "Move it inside.")
    for first, second in combinations(slots, 2):
        if first.id == second.id or first.box.grown(-_SLACK).overlaps(second.box):
            cause = "have one id" if first.id == second.id else "overlap"
            reason = f"{quoted(first.name)} and {quoted(second.name)} {cause}."
            raise invalid("INVALID_TEMPLATE", reason, "A template's slots lie apart, each with an id of its own.")


def stretched(unit: Box, area: Box) -> Box:
    x, y = area.x + unit.x * area.width, area.y + unit.y * area.height
    return Box(*map(rounded, (x, y, unit.width * area.width, unit.height * area.height)))


def orientation_of(area: Box) -> Orientation:
    ratio = area.width / area.height
    return "square" if 0.95 <= ratio <= 1.05 else "landscape" if ratio > 1 else "portrait"


def _built_in(key: str, description: str, **slots: tuple[int, int, int, int]) -> Template:
    """Slots are in percent."""
    return Template(
        id=f"builtin:{key}",
        name=key.replace("-", " ").capitalize(),
        description=description,
        orientation="portrait",
        slots=[
            TemplateSlot(name.replace("_", "-"), name.replace("_", " ").capitalize(), *(part / 100 for part in box))
            for name, box in slots.items()
        ],
    )


BUILT_IN = [
    _built_in(
        "stacked-four",
        "Four bands, one under another, for steps or a list.",
        band_1=(8, 6, 84, 19),
        band_2=(8, 28, 84, 19),
        band_3=(8, 50, 84, 19),
        band_4=(8, 72, 84, 22),
    ),
    _built_in(
        "feature-stack",
        "A large feature over two bands, for a poster or a cover.",
        feature=(8, 6, 84, 39),
        support=(8, 48, 84, 22),
        footer=(8, 73, 84, 21),
    ),
    _built_in(
        "sidebar-split",
        "Two main areas beside a tall sidebar, for an article or a report.",
        main_top=(7, 7, 55, 40),
        main_bottom=(7, 50, 55, 43),
        sidebar=(65, 7, 28, 86),
    ),
    _built_in(
        "columns-footer",
        "Two tall columns over a footer, for a comparison.",
        left=(8, 7, 40, 63),
        right=(52, 7, 40, 63),
        footer=(8, 73, 84, 20),
    ),
    _built_in(
        "hero-pair-footer",
        "A hero, two cards and a footer, for a flyer.",
        hero=(8, 6, 84, 33),
        left_card=(8, 42, 40, 25),
        right_card=(52, 42, 40, 25),
        footer=(8, 70, 84, 24),
    ),
    _built_in(
        "header-columns",
        "A header over two columns, for a newsletter or a magazine.",
        header=(8, 6, 84, 31),
        left=(8, 40, 40, 54),
        right=(52, 40, 40, 54),
    ),
    _built_in(
        "showcase-grid",
        "A showcase and two cards with wide margins, for a minimal portfolio.",
        showcase=(12, 8, 76, 35),
        left_card=(12, 49, 29, 16),
        right_card=(47, 49, 41, 16),
        footer=(22, 74, 56, 16),
    ),
    _built_in(
        "banner-columns-footer",
        "A banner, a main area with a side note, and a footer, for an editorial page.",
        banner=(8, 6, 84, 25),
        main=(8, 35, 56, 34),
        side=(68, 35, 24, 34),
        footer=(8, 73, 84, 20),
    ),
]
