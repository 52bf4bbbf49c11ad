"""Adding one element to the active page."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from impasto.canvas.drawing import GENERIC_FAMILIES
from impasto.canvas.geometry import box_around
from impasto.canvas.lookup import did_you_mean
from impasto.canvas.outlines import ShapeName
from impasto.canvas.refusal import quoted
from impasto.canvas.values import Color, Record
from impasto.tools.call import Call
from impasto.tools.editor.arguments import FontSize, Placed, Position, bad_input
from impasto.tools.editor.items import SHAPE_NAMES
from impasto.tools.editor.markup import plain_text
from impasto.tools.editor.writing import add, begin
from impasto.tools.figures import draw
from impasto.tools.images import take_image
from impasto.tools.registry import tool

Content = Annotated[str, Meta(max_length=4000)]
Source = Annotated[str, Meta(max_length=2048, description="An https: URL. The server fetches it once, and keeps it.")]

_SHAPES = {name: name for name in get_args(ShapeName)} | SHAPE_NAMES
_SHAPES |= {"square": "rectangle", "custom_polygon": "polygon"}
_WEIGHTS = {"normal": 400, "bold": 700, "bolder": 700, "lighter": 300} | {str(n): n for n in range(100, 1000, 100)}


class TextStyle(Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    font_size: FontSize | None = None
    font_weight: Annotated[str, Meta(max_length=20, description="normal, bold, or 100 to 900.")] | None = None
    font_family: Annotated[str, Meta(max_length=80)] | None = None
    font_style: Literal["normal", "italic"] | None = None
    text_align: Literal["left", "center", "right", "justify"] | None = None
    color: Color | None = None
    line_height: Annotated[float, Meta(ge=0.1, le=10)] | None = None


class Vertex(Struct, forbid_unknown_fields=True):
    x: Position
    y: Position


class AddElement(Placed, kw_only=True):
    element_type: Literal["text", "shape", "image"]
    content: Annotated[Content, Meta(description="Of a text, or a shape's label.")] | None = None
    src: Source | None = None
    color: Annotated[Color, Meta(description="A shape's fill. Text takes textStyle.color.")] = "#e2e8f0"
    text_style: TextStyle | None = None
    shape_type: Annotated[str, Meta(max_length=40, description=f"One of {', '.join(sorted(_SHAPES))}.")] = "rectangle"
    vertices: (
        Annotated[list[Vertex], Meta(max_length=100, description="A polygon's corners, stretched to fill the bounds.")]
        | None
    ) = None


@tool("editor")
async def add_element(call: Call, arguments: AddElement) -> Record:
    """Add a text, a shape or an HTTPS image at absolute x and y, and select it."""
    desk = await begin(call, arguments)
    if arguments.element_type == "image":
        fields: Record = {"src": await fetched_image(call, arguments.src)}
    elif arguments.element_type == "shape":
        fields = _shape(arguments) | ({"text": plain_text(arguments.content)} if arguments.content else {})
    else:
        fields = {"text": plain_text(arguments.content or "New Text"), "leastHeight": arguments.height}
    if "text" in fields and arguments.text_style is not None:
        fields |= _typography(arguments.text_style)
    return await add(call, desk, {"kind": arguments.element_type, "name": arguments.name, **arguments.box(), **fields})


async def fetched_image(call: Call, src: str | None) -> str:
    if src is None or not src.lower().startswith("https://"):
        reason = "An image needs a src." if src is None else f"{quoted(src, 40)} is not an https: URL."
        raise bad_input(reason, "search_internet_images finds some. edit_canvas also takes a data: URL.")
    return (await take_image(call, src)).src


def _shape(arguments: AddElement) -> Record:
    name = arguments.shape_type.lower()
    if name not in _SHAPES:
        near = did_you_mean(name, _SHAPES)
        raise bad_input(f"There is no shapeType {quoted(name)}.", f"{near}They are: {', '.join(sorted(_SHAPES))}.")
    fields = {"shape": _SHAPES[name], "fill": arguments.color, "stroke": "none", "radius": 0}
    if not arguments.vertices and name != "custom_polygon":
        return fields
    if name not in ("rectangle", "polygon", "custom_polygon"):
        raise bad_input(f"A {name} has no vertices of its own.", "Use shapeType custom_polygon.")
    points = [(vertex.x, vertex.y) for vertex in arguments.vertices or ()]
    if len(points) < 3 or not min((box := box_around(points)).width, box.height):
        raise bad_input("A custom polygon needs at least three vertices that enclose an area.", "Give each x and y.")
    corners = [[round((x - box.x) / box.width, 4), round((y - box.y) / box.height, 4)] for x, y in points]
    return fields | {"shape": "polygon", "vertices": corners}


def _typography(style: TextStyle) -> Record:
    weight = style.font_weight and _WEIGHTS.get(style.font_weight.lower())
    if style.font_weight and not weight:
        raise bad_input(f"{quoted(style.font_weight)} is no fontWeight.", f"Use one of {', '.join(_WEIGHTS)}.")
    family = (style.font_family or "").partition(",")[0].strip(" \"'")
    fields = {
        "fontSize": style.font_size,
        "fontWeight": weight or None,
        "fontFamily": GENERIC_FAMILIES.get(family.lower(), family) or None,
        "italic": style.font_style and style.font_style == "italic",
        "align": "left" if style.text_align == "justify" else style.text_align,
        "justify": style.text_align == "justify" or None,
        "color": style.color,
        "lineHeight": style.line_height,
    }
    return {name: value for name, value in fields.items() if value is not None}


class AddTable(Placed, kw_only=True):
    rows: Annotated[int, Meta(ge=1, le=30, description="With the header row.")]
    cols: Annotated[int, Meta(ge=1, le=20)]
    headers: Annotated[list[Annotated[str, Meta(max_length=200)]], Meta(max_length=100)]
    data: Annotated[
        list[Annotated[list[Annotated[str, Meta(max_length=500)]], Meta(max_length=100)]], Meta(max_length=100)
    ]


@tool("editor")
async def add_table(call: Call, arguments: AddTable) -> Record:
    """Add a table, with one header for each column and rows - 1 rows of data, and select it."""
    desk, rows, columns = await begin(call, arguments), arguments.rows, arguments.cols
    hint = f"With rows {rows} and cols {columns}, give {columns} headers and {rows - 1} rows of {columns} cells."
    if len(arguments.headers) != columns:
        raise bad_input(f"There are {len(arguments.headers)} headers for {columns} columns.", hint)
    if len(arguments.data) != rows - 1:
        raise bad_input(f"data has {len(arguments.data)} rows, and rows counts the header too.", hint)
    for number, row in enumerate(arguments.data):
        if len(row) != columns:
            raise bad_input(f"data[{number}] has {len(row)} cells for {columns} columns.", hint)
    fields = {"rows": [arguments.headers, *arguments.data], "leastHeight": arguments.height}
    return await add(call, desk, {"kind": "table", "name": arguments.name, **arguments.box(), **fields})


class AddMath(Placed, kw_only=True):
    formula: Annotated[str, Meta(min_length=1, max_length=2000, description="LaTeX.")]
    font_size: Annotated[FontSize, Meta(description="The formula shrinks if it would not fit the bounds.")] = 24


@tool("editor")
async def add_math(call: Call, arguments: AddMath) -> Record:
    """Add a formula, and select it. Commands that link to or load something are refused."""
    desk = await begin(call, arguments)
    fields = await formula_in(call, arguments.formula, arguments.width, arguments.height, arguments.font_size)
    return await add(call, desk, {"kind": "math", "name": arguments.name, **arguments.box(), **fields})


async def formula_in(call: Call, formula: str, width: float, height: float, size: float = 24) -> Record:
    """A formula fills its box less its padding, so the padding is what keeps it to a font size."""
    _, natural_width, natural_height = await draw(call.services, "math", formula, "#000000")
    spare = min(width - natural_width * size / 24, height - natural_height * size / 24)
    return {"text": formula, "fontSize": size, "padding": min(1000, max(0, round(spare / 2, 2)))}
