"""The look that all components share, and the pen that they are drawn with."""

from typing import Literal, NamedTuple

from impasto.canvas.drawing import Font, Label, Mark, Path, TextBlock, Typesetter
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK

PADDING = 20
MUTED, RULE, WASH, ACCENT = "#5d6575", "#e2e5eb", "#f5f6f8", "#4f46e5"
BODY, STRONG = Font("sans", 14, False), Font("sans", 14, True)
SMALL, CAPTION, MONO = Font("sans", 12, False), Font("sans", 11, True), Font("mono", 12, False)
TITLE = Font("sans", 16, True)


class Tone(NamedTuple):
    ink: str
    wash: str


GREY, BLUE = Tone(MUTED, "#eef0f4"), Tone(ACCENT, "#ecebfd")
GREEN, AMBER, RED = Tone("#1f7a3d", "#e6f6ea"), Tone("#9c4e00", "#fff3df"), Tone("#c22727", "#fdecec")
TONES = {"running": BLUE, "active": BLUE, "waiting": AMBER, "completed": GREEN, "failed": RED}
"""By status. Any other is grey."""

_NARROWEST_LETTER = 0.2


class Spot(NamedTuple):
    """A place where the editor puts something that answers to the pointer."""

    role: Literal["tip", "link", "label", "input", "error", "submit", "receipt", "action", "view"]
    value: str
    box: Box


class Card:
    """Marks, from the top down. `y` is where the next thing goes."""

    def __init__(self, width: float, typeset: Typesetter) -> None:
        self.typeset = typeset
        self.marks: list[Mark] = []
        self.spots: list[Spot] = []
        self.left, self.right, self.y = float(PADDING), width - PADDING, float(PADDING)

    @property
    def width(self) -> float:
        return self.right - self.left

    def measure(self, text: str, font: Font) -> float:
        return self.typeset(text, font, None).width

    def fitted(self, text: str, font: Font, width: float, lines: int | None) -> TextBlock:
        """Wrapped, and cut short with an ellipsis if it takes more than `lines`."""
        width = max(width, font.size)
        if lines is None:
            return self.typeset(text, font, width)
        text = text[: int((lines + 1) * width / font.size / _NARROWEST_LETTER)]
        block = self.typeset(text, font, width)
        if len(block.lines) <= lines:
            return block
        # With no spaces to break at, the last line is filled to its end.
        rest = " ".join(block.lines[lines - 1 : lines + 1]).replace(" ", "\xa0")
        last = self.typeset(rest, font, max(width - font.size, 1)).lines[0].replace("\xa0", " ").rstrip()
        return self.typeset("\n".join([*block.lines[: lines - 1], f"{last}…"]), font, None)

    def text(
        self, text: str, font: Font, color: str, box: Box, align: str = "left", lines: int | None = 1
    ) -> TextBlock:
        """At the top of a box, or in its middle if the box has a height."""
        block = self.fitted(text, font, box.width, lines)
        top = box.y + (box.height - block.height) / 2 if box.height else box.y
        if text:
            self.marks.append(Label(block, font, color, Box(box.x, top, box.width, block.height), align))
        return block

    def row(self, height: float = 0, indent: float = 0) -> Box:
        return Box(self.left + indent, self.y, self.width - indent, height)

    def paragraph(self, text: str, font: Font = BODY, color: str = INK, indent: float = 0, gap: float = 0) -> None:
        if text:
            self.y += self.text(text, font, color, self.row(0, indent), lines=None).height + gap

    def box(self, box: Box, fill: str, radius: float = 0, stroke: str = "none", width: float = 1) -> None:
        self.marks.append(boxed(box, fill, radius, stroke, width))

    def line(self, data: str, color: str = RULE, width: float = 1) -> None:
        self.marks.append(Path(data, "none", color, width))

    def dot(self, x: float, y: float, radius: float, fill: str, stroke: str = "none", width: float = 1.5) -> None:
        self.box(Box(x, y, 0, 0).grown(radius), fill, radius, stroke, width)

    def tick(self, x: float, y: float, color: str = "#ffffff") -> None:
        self.line(f"M{x - 3.5:.2f} {y:.2f}l2.5 2.5l4.5 -5", color, 1.8)

    def status_icon(self, x: float, y: float, status: str) -> None:
        """Shapes as well as colours tell the statuses apart."""
        ink = TONES.get(status, GREY).ink
        is_over = status in ("completed", "failed")
        self.dot(x, y, 8 if is_over else 7.25, ink if is_over else "#ffffff", "none" if is_over else ink)
        if status == "completed":
            self.tick(x, y)
        elif status == "failed":
            self.line(f"M{x - 3:.2f} {y - 3:.2f}l6 6m0 -6l-6 6", "#ffffff", 1.8)
        elif status == "running":
            self.dot(x, y, 3.5, ink)
        elif status != "pending":
            self.line(f"M{x - 3:.2f} {y:.2f}h6", ink, 1.6)

    def pill(self, text: str, tone: Tone, right: float, middle: float) -> Box:
        width = min(self.measure(text, CAPTION) + 18, self.width / 2)
        box = Box(right - width, middle - 11, width, 22)
        self.box(box, tone.wash, 11)
        self.text(text, CAPTION, tone.ink, box.grown(-4), "center")
        return box

    def heading(self, title: str, badge: str = "", tone: Tone = GREY) -> None:
        room = self.pill(badge, tone, self.right, self.y + 10).x - self.left - 12 if badge else self.width
        if title or badge:
            self.y += self.text(title, TITLE, INK, self.row()._replace(width=room), lines=2).height + 14


def boxed(box: Box, fill: str, radius: float = 0, stroke: str = "none", width: float = 1) -> Path:
    return Path(outline(box, radius), fill, stroke, 0 if stroke == "none" else width)


def outline(box: Box, radius: float = 0) -> str:
    x, y, width, height = box
    if (r := round(min(radius, width / 2, height / 2), 2)) <= 0:
        return f"M{x:.2f} {y:.2f}h{width:.2f}v{height:.2f}H{x:.2f}Z"
    across, down, arc = width - 2 * r, height - 2 * r, f"a{r} {r} 0 0 1"
    return (
        f"M{x + r:.2f} {y:.2f}h{across:.2f}{arc} {r} {r}v{down:.2f}{arc} {-r} {r}"
        f"h{-across:.2f}{arc} {-r} {-r}v{-down:.2f}{arc} {r} {-r}Z"
    )
