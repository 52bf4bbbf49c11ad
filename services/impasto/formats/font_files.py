"""Checking a fetched font file. This runs in a worker process."""

import uharfbuzz

from impasto.canvas.refusal import failed


def check_fonts(files: list[bytes]) -> None:
    """HarfBuzz takes any bytes, WOFF2 included, for a font with no glyphs."""
    if not all((face := uharfbuzz.Face(content)).glyph_count and face.unicodes for content in files):
        raise failed("FONT_UNAVAILABLE", "the font service sent a file that is no TrueType font", "Try again later.")
