"""Drawing the three types of chart."""

import math
from collections import Counter
from collections.abc import Sequence

from impasto.canvas.drawing import Path, polyline
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK
from impasto.canvas.kinds.present.card import ACCENT, CAPTION, MUTED, RULE, SMALL, TITLE, Card, Spot, outline
from impasto.canvas.kinds.present.scales import scale_of, spelled
from impasto.canvas.values import Record

COLORS = (ACCENT, "#0e9f8e", "#f59e0b", "#e5484d", "#38a8e8", "#a855c7", "#7cb518", "#ec6cb0", "#9a6b4a", "#64748b")

_TICK = SMALL._replace(size=11)
_MOST_DOTS, _MOST_TIPS, _MOST_MEASURED = 40, 400, 100
_WIDEST_BAR, _LEGEND_ROW = 64, 22
_OTHER = "#b6bcc8"


class Plot:
    """Lines or bars, with their axes."""

    def __init__(self, card: Card, rows: list[Record], colors: Sequence[str], *, is_bars: bool) -> None:
        self._card, self._is_bars = card, is_bars
        self._is_numeric = not is_bars and not any(isinstance(row["x"], str) for row in rows)
        self._series: dict[str, list[tuple[float, Record]]] = {}
        """Each row with its number on the x axis, or the number of its category."""
        categories: dict[tuple[str, int], int] = {}
        repeats: Counter[tuple[str, str]] = Counter()
        for row in rows:
            series, at = row.get("series", ""), row["x"]
            if not self._is_numeric:
                name = spelled(at)
                repeats[series, name] += 1  # A second row with the same x gets a place of its own, or one would hide.
                at = categories.setdefault((name, repeats[series, name]), len(categories))
            self._series.setdefault(series, []).append((at, row))
        self._categories = [name for name, _ in categories]
        self._colors = {name: colors[index % len(colors)] for index, name in enumerate(self._series)}
        self._rows = rows

    def paint(self, room: Box, titles: Record, *, legend: bool) -> None:
        card, top, bottom = self._card, room.y, room.bottom - 22
        if legend and any(self._series):
            top = self._legend(room)
        if titles.get("y"):
            top += card.text(titles["y"], CAPTION, MUTED, Box(room.x, top, room.width, 0)).height + 6
        if titles.get("x"):
            bottom -= 18
        top = min(top + 8, bottom - 20)
        area = self._y_axis(Box(room.x, top, room.width, bottom - top))
        self._x_axis(area)
        card.text(titles.get("x", ""), CAPTION, MUTED, Box(area.x, room.bottom - 14, area.width, 0), "center")
        for number, (name, points) in enumerate(self._series.items()):
            if self._is_bars:
                self._bars(area, points, self._colors[name], number)
            else:
                self._line(area, sorted(points, key=lambda point: point[0]), self._colors[name])

    def _legend(self, room: Box) -> float:
        card, x, y = self._card, room.x, room.y
        for name, color in self._colors.items():
            width = min(card.measure(name, SMALL) + 1, room.width / 2 - 30)
            if x + width + 16 > room.right:
                x, y = room.x, y + 18
            card.box(Box(x, y + 2.5, 10, 10), color, 3)
            card.text(name, SMALL, INK, Box(x + 16, y, width, 0))
            x += width + 30
        return y + _LEGEND_ROW

    def _y_axis(self, room: Box) -> Box:
        card, values = self._card, [row["y"] for row in self._rows]
        low, high = min(values), max(values)
        # A bar's length is its value, so its axis starts at zero. A line's does unless that would flatten it.
        if self._is_bars or high - low > max(abs(low), abs(high)) / 2:
            low, high = min(low, 0), max(high, 0)
        is_whole = all(value == int(value) for value in values)
        self._y = scale_of(low, high, min(int(room.height / 36), 10), least_step=is_whole)
        ticks = self._y.ticks()
        gutter = min(max(card.measure(label, _TICK) for _, label in ticks) + 1, room.width / 2)
        area = Box(room.x + gutter + 10, room.y, room.width - gutter - 10, room.height)
        for value, label in ticks:
            y = round(self._height(area, value)) + 0.5
            card.line(f"M{area.x:.2f} {y}H{area.right:.2f}", RULE if value else "#b6bcc8")
            card.text(label, _TICK, MUTED, Box(room.x, y - 8, gutter, 16), "right")
        return area

    def _x_axis(self, area: Box) -> None:
        card = self._card
        if self._is_numeric:
            values = [row["x"] for row in self._rows]
            widest = card.measure(spelled(max(values, key=abs)), _TICK) + 44
            is_whole = all(value == int(value) for value in values)
            most = min(int(area.width / widest), 12)
            self._x = scale_of(min(values), max(values), most, widen=False, least_step=is_whole)
            labels, room = self._x.ticks(), area.width * self._x.step / (self._x.high - self._x.low)
        else:
            names, pitch = self._categories, area.width / len(self._categories)
            widest = max(card.measure(name, _TICK) for name in names[:: 1 + len(names) // _MOST_MEASURED]) + 20
            # A few long names are cut short. Of many, only some are shown.
            stride = 1 if self._is_bars and pitch >= 40 else math.ceil(min(widest, 140) / pitch)
            labels, room = [(float(at), names[at]) for at in range(0, len(names), stride)], pitch * stride
        taken = 0.0
        for at, label in labels:
            width = min(card.measure(label, _TICK) + 1, room - 4)
            left = min(max(self._across(area, at) - width / 2, 10), card.right + 10 - width)
            if left >= taken:  # One that was pushed in from the edge may lie on its neighbour.
                card.text(label, _TICK, MUTED, Box(left, area.bottom + 8, width, 0), "center")
                taken = left + width + 3

    def _across(self, area: Box, at: float) -> float:
        if self._is_numeric:
            return area.x + 6 + (area.width - 12) * self._x.share(at)
        return area.x + area.width * (at + 0.5) / len(self._categories)

    def _height(self, area: Box, value: float) -> float:
        return area.bottom - area.height * self._y.share(value)

    def _line(self, area: Box, points: list[tuple[float, Record]], color: str) -> None:
        card = self._card
        trace = [(self._across(area, at), self._height(area, row["y"])) for at, row in points]
        if len(self._series) == 1 and len(color) == 7 and color[0] == "#":
            floor = min(max(self._height(area, 0), area.y), area.bottom)
            card.marks.append(Path(polyline([(trace[0][0], floor), *trace, (trace[-1][0], floor)]) + "Z", f"{color}14"))
        card.line(polyline(trace), color, 2.25 if len(trace) < area.width / 4 else 1.25)
        for (x, y), (_, row) in zip(trace, points, strict=True):
            if len(trace) <= _MOST_DOTS:
                card.dot(x, y, 3.25, "#ffffff", color, 2)
                card.text(row.get("label", ""), _TICK, INK, Box(min(x, card.right - 24) - 40, y - 21, 80, 0), "center")
            self._tip(row, Box(x, y, 0, 0).grown(8))

    def _bars(self, area: Box, points: list[tuple[float, Record]], color: str, number: int) -> None:
        card, count, zero = self._card, len(self._series), self._height(area, 0)
        pitch = area.width / len(self._categories)
        width = min(pitch * (0.7 if pitch > 4 else 1) / count, _WIDEST_BAR)
        shapes, captions = [], []
        for at, row in points:
            x, y = self._across(area, at) + (number - count / 2) * width, self._height(area, row["y"])
            bar = Box(x, min(y, zero), width - 2 * (count > 1 and width > 8), abs(y - zero))
            shapes.append(outline(bar, 3 * (width > 8)))
            self._tip(row, bar)
            if len(self._rows) <= _MOST_DOTS:
                above = y - 17 if row["y"] >= 0 else zero - 17
                room = pitch if count == 1 else width
                captions.append((row.get("label") or spelled(row["y"]), Box(bar.centre[0] - room / 2, above, room, 0)))
        card.marks.append(Path("".join(shapes), color))
        if all(card.measure(caption, _TICK) <= box.width - 2 for caption, box in captions):
            for caption, box in captions:
                card.text(caption, _TICK, INK, box, "center")

    def _tip(self, row: Record, box: Box) -> None:
        if len(self._rows) <= _MOST_TIPS:
            names = filter(None, (row.get("series"), spelled(row["x"]), row.get("label")))
            self._card.spots.append(Spot("tip", f"{' · '.join(names)}: {spelled(row['y'])}", box))


def pie(card: Card, room: Box, rows: list[Record], colors: Sequence[str], *, legend: bool) -> None:
    slices = [(row.get("label") or spelled(row["x"]), max(row["y"], 0)) for row in rows]
    most = min(len(colors), max(2, int(room.height / _LEGEND_ROW)))
    if len(slices) > most:
        slices.sort(key=lambda pair: -pair[1])
        slices[most - 1 :] = [(f"{len(slices) - most + 1} others", sum(value for _, value in slices[most - 1 :]))]
        colors = [*colors[: most - 1], _OTHER]
    total = sum(value for _, value in slices)
    radius = min(room.height - 8, room.width * (0.46 if legend else 1)) / 2
    x, y = room.x + (radius + 4 if legend else room.width / 2), room.centre[1]
    angle, top = -math.pi / 2, y - len(slices) * _LEGEND_ROW / 2
    for (name, value), color in zip(slices, colors, strict=False):
        sweep, share = math.tau * value / total, f"{value / total:.1%}".replace(".0%", "%")
        if value:
            card.marks.append(Path(_wedge(x, y, radius, angle, sweep), color, "#ffffff", 2 * (value < total)))
            middle = angle + sweep / 2
            spot = Box(x + 0.8 * radius * math.cos(middle), y + 0.8 * radius * math.sin(middle), 0, 0)
            card.spots.append(Spot("tip", f"{name}: {spelled(value)} ({share})", spot.grown(radius / 5)))
        if legend:
            line = Box(x + radius + 44, top, room.right - x - radius - 44, _LEGEND_ROW)
            figures = f"{spelled(value)} · {share}" if line.width > 170 else share
            card.box(Box(line.x - 16, top + 6, 10, 10), color, 3)
            taken = card.text(figures, SMALL, MUTED, line, "right").width
            card.text(name, SMALL, INK, line._replace(width=line.width - taken - 8))
        angle, top = angle + sweep, top + _LEGEND_ROW
    if card.measure(spelled(total), TITLE) < radius and radius > 50:
        card.text(spelled(total), TITLE, INK, Box(x - radius / 2, y - 17, radius, 0), "center")
        card.text("Total", _TICK, MUTED, Box(x - radius / 2, y + 4, radius, 0), "center")


def _wedge(x: float, y: float, radius: float, start: float, sweep: float) -> str:
    """Each edge is two arcs, because one cannot make a whole circle."""

    def at(reach: float, share: float) -> str:
        return f"{x + reach * math.cos(start + sweep * share):.2f} {y + reach * math.sin(start + sweep * share):.2f}"

    hole = radius * 0.6
    outer, inner = f"A{radius:.2f} {radius:.2f} 0 0 1 ", f"A{hole:.2f} {hole:.2f} 0 0 0 "
    return (
        f"M{at(radius, 0)}{outer}{at(radius, 0.5)}{outer}{at(radius, 1)}"
        f"L{at(hole, 1)}{inner}{at(hole, 0.5)}{inner}{at(hole, 0)}Z"
    )
