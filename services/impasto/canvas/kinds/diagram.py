"""A Mermaid diagram, drawn as one picture. Its text is the source."""

from impasto.canvas.kinds.figure import Figure, FigureFields
from impasto.canvas.values import Color


class DiagramFields(FigureFields):
    fill: Color = "#ffffff"


class Diagram(Figure):
    name = "diagram"
    fields = DiagramFields
