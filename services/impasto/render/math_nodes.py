"""What ziamath lacks. Importing this module puts it in place."""

from functools import cache
from itertools import islice, pairwise
from typing import Any
from xml.etree.ElementTree import Element

from ziafont.font import Font
from ziamath.config import config
from ziamath.drawable import HLine, VLine
from ziamath.mathfont import MathFont
from ziamath.nodes.mrow import Mrow
from ziamath.nodes.mtable import Mtable
from ziamath.zmath import loadedfonts

from impasto.canvas.metrics import EMOJI_FONT, FONT_STACKS
from impasto.render.fonts import FONT_FOLDER

_RULE = 1


class _Font(MathFont):
    """Takes what the math font lacks, such as Chinese in \\text, from the canvas's fonts."""

    def findglyph(self, char: str, variant: Any) -> Any:
        glyph = super().findglyph(char, variant)
        others = (_font(family).glyph(char) for family in FONT_STACKS["sans"][1:] if family != EMOJI_FONT)
        return glyph if glyph.index else next((other for other in others if other.index), glyph)


@cache
def _font(family: str) -> Font:
    return Font(FONT_FOLDER / f"{family.replace(' ', '')}-Regular.ttf")


class _Row(Mrow, tag="mrow"):
    """A row is built once to measure it and once to keep. Doing that while measuring too doubles the time a level."""

    def _get_height_nostretch(self, line: list[Element], **kwargs: Any) -> tuple[float, float]:
        return (0, 0) if kwargs.get("nostretch") else super()._get_height_nostretch(line, **kwargs)


class _Table(Mtable, tag="mtable"):
    """Draws the rules of `{cc|c}` and \\hline."""

    def _setup(self, **kwargs: Any) -> None:
        across, down = (self.element.get(name, "").split() for name in ("columnlines", "rowlines"))
        if "solid" in across + down:
            self.element.attrib |= {"columnspacing": "1em", "rowspacing": "0.6em"}
        super()._setup(**kwargs)
        placed = zip(self.nodexy, (node.bbox for node in self.nodes), strict=True)
        rows = [list(islice(placed, len(row))) for row in self.element]
        whole, columns = self.bbox, list(zip(*rows, strict=False))
        for style, (left, right) in zip(across, pairwise(columns), strict=False):
            if style == "solid":
                gap = max(x + box.xmax for (x, _), box in left) + min(x + box.xmin for (x, _), box in right)
                self.nodes.append(VLine(whole.ymax - whole.ymin, _RULE, self.style))
                self.nodexy.append((gap / 2, -whole.ymax))
        for style, (above, below) in zip(down, pairwise(rows), strict=False):
            if style == "solid":
                gap = max(y - box.ymin for (_, y), box in above) + min(y - box.ymax for (_, y), box in below)
                self.nodes.append(HLine(whole.xmax, _RULE, self.style))
                self.nodexy.append((0, gap / 2))


loadedfonts["default"].__class__ = _Font
config.svg2 = False  # Glyphs as paths, with no references.
config.precision = 2
