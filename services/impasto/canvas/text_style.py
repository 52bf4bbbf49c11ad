"""The types of the fields that style text."""

from typing import Annotated

from msgspec import Meta

STYLE_FIELDS = ("fontSize", "fontFamily", "bold", "fontWeight", "italic", "lineHeight", "letterSpacing")
"""Those that change how much room a text takes."""

Family = Annotated[
    str,
    Meta(
        min_length=1,
        max_length=80,
        pattern=r"^[^\x00-\x1f]*$(?!\n)",
        description="sans, serif, mono, or a family from search_fonts.",
        extra_json_schema={"format": "font"},
    ),
]
Weight = Annotated[
    int, Meta(ge=100, le=900, description="With bold it is at least 700.", extra_json_schema={"format": "weight"})
]
LineHeight = Annotated[float, Meta(ge=0.1, le=10, description="In multiples of the font size.")]
LetterSpacing = Annotated[float, Meta(ge=-100, le=500, description="Added after each letter.")]
Justify = Annotated[bool, Meta(description="Wrapped lines fill the width. align places a paragraph's last line.")]
