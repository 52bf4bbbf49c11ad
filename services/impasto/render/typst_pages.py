"""SVG as the pages of a PDF, or as pixels. typst follows the SVG standard closely, and is slow to load."""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import typst

from impasto.render.fonts import FONT_FOLDER
from impasto.render.framing import Size


def convert(pages: Sequence[tuple[str, Size]], output: Literal["pdf", "png"], title: str = "") -> bytes:
    """A size is in points, or pixels. Users' text reaches typst as data, never as its source."""
    source = ["#set document(title: sys.inputs.title)"]
    for number, (_, (width, height)) in enumerate(pages):
        size = f"width:{width}pt,height:{height}pt"
        picture = f'image(bytes(sys.inputs.page{number}),format:"svg",{size},fit:"stretch")'
        source.append(f"#page({size},margin:0pt,fill:none,{picture})")
    inputs = {"title": title} | {f"page{number}": svg for number, (svg, _) in enumerate(pages)}
    # typst can read files under its root, so that holds nothing else.
    with tempfile.TemporaryDirectory(prefix="impasto-render-") as root:
        (main := Path(root, "pages.typ")).write_text("\n".join(source))
        return typst.compile(main, root=main.parent, font_paths=_fonts(), sys_inputs=inputs, format=output, ppi=72)


def rasterised(svg: str, size: Size) -> bytes | None:
    """A PNG, or None if typst gives up. One odd image must not spoil the picture of its whole page."""
    try:
        return convert([(svg, size)], "png")
    except BaseException as error:  # A Rust panic is no Exception.
        if isinstance(error, typst.TypstError) or type(error).__name__ == "PanicException":
            return None
        raise


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[str(FONT_FOLDER)])
