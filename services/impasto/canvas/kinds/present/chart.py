"""A line, bar or pie chart. Its name is its title."""

from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.geometry import Box
from impasto.canvas.kinds.present import plots
from impasto.canvas.kinds.present.card import ACCENT, BODY, MUTED, Card
from impasto.canvas.kinds.present.component import Component, ComponentFields, Number, Part, faulty
from impasto.canvas.values import Color, Length, Name, Record

MAX_ROWS = 5_000


class DataPoint(Part, forbid_unknown_fields=False):
    """Rows often come from a query, so their other columns are dropped, not refused."""

    x: Name | Number
    y: Number
    label: Name = ""
    series: Name = ""


class AxesLabels(Part):
    x: Name = ""
    y: Name = ""


ChartType = Literal["line_chart", "bar_chart", "pie_chart"]
Rows = Annotated[list[DataPoint], Meta(max_length=MAX_ROWS, description="Rows of {x, y, label?, series?}.")]


class ChartFields(ComponentFields):
    height: Length = 340
    chart_type: ChartType = "line_chart"
    data: Rows = []
    series_color: Color = ACCENT
    legend: bool = True
    axes_labels: AxesLabels | None = None


class Chart(Component):
    name = "chart"
    fields = ChartFields
    shown = ("data",)
    aliases = {"color": "seriesColor"}
    computed = frozenset()

    def check(self, element: Record, written: Collection[str]) -> None:
        if "data" not in written and "chartType" not in written:
            return
        is_pie, series = element.get("chartType") == "pie_chart", set()
        for index, row in enumerate(element.get("data", ())):
            if is_pie and row["y"] < 0:
                raise faulty(f"data[{index}].y", "A slice of a pie cannot be negative", "Use a bar_chart.")
            series.add(row.get("series", ""))
            if len(series) > len(plots.COLORS):
                cause = f"A chart has at most {len(plots.COLORS)} series"
                raise faulty(f"data[{index}].series", cause, "Present several charts.")

    def component_of(self, element: Record) -> str:
        return str(self.schema.value(element, "chartType"))

    def stated(self, state: Record, element: Record) -> Record:
        return state | {
            "chart_type": state["chart_type"].removesuffix("_chart"),
            "data_points": state["data"],
            "data": None,
        }

    def paint(self, card: Card, element: Record) -> None:
        card.heading(element["name"])
        room = Box(card.left, card.y, card.width, max(element["height"] - card.y - 16, 60))
        rows, is_pie = element["data"], element["chartType"] == "pie_chart"
        colors = [element["seriesColor"], *plots.COLORS[1:]]
        if not any(row["y"] > 0 or not is_pie for row in rows):
            card.text("No data yet", BODY, MUTED, room, "center")
        elif is_pie:
            plots.pie(card, room, rows, colors, legend=element["legend"])
        else:
            plot = plots.Plot(card, rows, colors, is_bars=element["chartType"] == "bar_chart")
            plot.paint(room, element["axesLabels"] or {}, legend=element["legend"])
