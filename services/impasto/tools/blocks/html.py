"""HTML blocks, and the tools for their code."""

import asyncio
from typing import Annotated, Any, Literal
from weakref import WeakValueDictionary

import msgspec
from msgspec import Meta

from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.design.icon import font_awesome
from impasto.canvas.kinds.html import PARTS
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Id, Record
from impasto.engine.tape import recorded
from impasto.pacing import compute
from impasto.render.font_catalogue import style_hints
from impasto.render.html.controls import MAX_CONTROLS, Control, actions_of, controls_of, with_controls
from impasto.render.html.page import families_in, weights_in
from impasto.tools.blocks.block_type import BlockType, Change, Property
from impasto.tools.blocks.html_contract import check_contract, hints_for
from impasto.tools.blocks.icons import icon_named
from impasto.tools.blocks.writing import element_of, update
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED
from impasto.tools.fonts import fetch_hints
from impasto.tools.registry import Arguments, WriteArguments, tool

_LARGE = 10_000
_VARIABLES_BUDGET = 3_000

_updating: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()


class HtmlBlock(BlockType):
    type = kind = "html"
    label = "HTML"
    description = (
        "One component, such as a stat tile or a chart, in a frame with no network. Give html, css and js together."
    )
    default_size, min_size, max_size = (400, 300), (100, 80), (4000, 4000)
    properties = {
        "html": Property("html", "string", "", "The markup of its body."),
        "css": Property(
            "css",
            "string",
            "",
            "Its look, as :root variables, each after /* @type:T */. T is color, number (with min: max: step: unit:), "
            "shadow, boolean, icon or string.",
        ),
        "js": Property(
            "js",
            "string",
            "",
            "Its content, as lines of // @var name:type = value, which are variables that the script writes into the "
            "markup. An array is a JSON list of strings.",
        ),
        "allow-scripts": Property("allowScripts", "boolean", True),
        "auto-refresh": Property("autoRefresh", "boolean", True),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        """Code that comes as properties is held to the contract. A component's and the panel's come as fields."""
        schema = KINDS["html"].schema
        if change.before is not None and not change.fields.keys() & {*PARTS}:
            return
        for part in PARTS:
            if part in change.fields:
                schema.check({part: change.fields[part]})
        block = schema.filled(change.before or {}) | change.fields
        is_large = sum(len(block[part]) for part in PARTS) > _LARGE
        controls = await compute(is_large, controls_of, block["css"], block["js"])
        if change.properties.keys() & {*PARTS} or (change.before is None and "html" not in change.fields):
            await compute(is_large, check_contract, block, controls)
            change.hints += await compute(is_large, hints_for, block, controls, change.settings)
            if "allow-scripts" not in change.properties:
                change.fields["allowScripts"] = True
        families, hints = await compute(is_large, _fonts, block)
        change.hints += await fetch_hints(call.services, families) + hints
        icons, hints = await recorded("icons", lambda: _icons(call, controls, block["icons"]))
        change.hints += hints
        if icons != block["icons"]:
            change.fields["icons"] = icons


def _fonts(block: Record) -> tuple[list[str], list[str]]:
    """With several families there is no telling which weight is meant for which."""
    families = families_in(block["css"], block["html"])
    weights = sorted(weights_in(block["css"])) if len(families) == 1 else []
    return families, [hint for weight in weights for hint in style_hints(families[0], weight, False)]


async def _icons(call: Call, controls: list[Control], kept: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """A copy of each icon that is not Font Awesome's by its exact name, so that the block outlives a pack."""
    icons, hints = {}, []
    for name in dict.fromkeys(control.value[:120] for control in controls if control.type == "icon"):
        if name in await asyncio.to_thread(font_awesome):
            continue
        try:
            icons[name] = (await icon_named(call, name)).svg
        except Refusal as refusal:
            icons |= {name: kept[name]} if name in kept else {}
            hints += [] if name in kept else [f"{refusal.reason} {refusal.hint}"]
    return icons, hints[:5]


async def html_element(call: Call, block_id: str) -> Record:
    element = await element_of(call, block_id)
    if element["kind"] != "html":
        reason = f"{quoted(block_id)} is no HTML block: its kind is {element['kind']}."
        raise invalid("WRONG_KIND", reason, "get_workspace gives each block's type.")
    return element


def fitting(text: str, budget: int) -> str:
    """As much of a text's start as takes about `budget` bytes in JSON."""
    text = text[:budget]
    while (size := len(msgspec.json.encode(text)) - 2) > budget:
        text = text[: len(text) * budget // size]
    return text


class GetHtmlBlock(Arguments):
    id: Id
    part: Annotated[Literal["html", "css", "js"], Meta(description="Only this one, to read on.")] | None = None
    offset: Annotated[int, Meta(ge=0, description="From nextOffset.")] = 0


@tool("blocks")
async def get_html_block(call: Call, arguments: GetHtmlBlock) -> Record:
    """Read the html, css and js of an HTML block, and its variables. Parts that were cut are named in nextOffset."""
    block = await html_element(call, arguments.id)
    answer: Record = {"id": arguments.id}
    if arguments.offset and arguments.part is None:
        raise invalid("INVALID_ARGUMENTS", "An offset is within one part.", "Give part too.")
    if arguments.part is None:
        controls = await asyncio.to_thread(controls_of, block["css"], block["js"])
        described = {"variables": [control.public() for control in controls if not control.problem]}
        described["actions"] = [{"label": label} for label, _ in actions_of(block["js"])[1]]
        answer |= described if len(msgspec.json.encode(described)) < _VARIABLES_BUDGET else {}
    parts = sorted([arguments.part] if arguments.part else PARTS, key=lambda part: len(block[part]))
    room, cut = PAGE_BUDGET - len(msgspec.json.encode(answer)), {}
    for number, part in enumerate(parts):
        answer[part] = fitting(block[part][arguments.offset :], room // (len(parts) - number))
        room -= len(msgspec.json.encode(answer[part]))
        if (end := arguments.offset + len(answer[part])) < len(block[part]):
            cut[part] = end
    return answer | ({"nextOffset": cut} if cut else {}) | {"untrusted": UNTRUSTED}


class UpdateHtmlBlock(WriteArguments):
    id: Id
    html: str | None = None
    css: str | None = None
    js: str | None = None
    values: Annotated[
        dict[str, Any],
        Meta(max_length=2 * MAX_CONTROLS, description='Sets variables and leaves the code: {"--ink": "#000", "n": 3}.'),
    ] = {}


@tool("blocks")
async def update_html_block(call: Call, arguments: UpdateHtmlBlock) -> Record:
    """Replace the html, css or js of an HTML block, or set the values of its variables.

    The css needs :root variables, each after /* @type:color */ or the like, and the js needs // @var lines.
    """
    code = {part: text for part in PARTS if (text := getattr(arguments, part)) is not None}
    if not (code or arguments.values):
        raise invalid("INVALID_ARGUMENTS", "There is nothing to change.", "Give html, css, js or values.")
    # Values are written into the code as it was read, so two calls at once would lose the first one's.
    async with _updating.setdefault((call.canvas, arguments.id), asyncio.Lock()):
        block = await html_element(call, arguments.id) | code
        filled, clamped = await asyncio.to_thread(with_controls, block["css"], block["js"], arguments.values)
        properties, fields = (code | filled, {}) if code else ({}, filled)
        answer = await update(call, arguments.id, properties, fields)
    if not answer["ok"]:
        return answer
    answer.pop("properties", None)
    return answer | {"updated": list(code | filled)} | ({"clamped": clamped} if clamped else {})
