"""A design's background, as these tools give and take it."""

from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.backdrop import TEXTURES, WALLPAPERS, Backdrop, Dynamic, Hex, Percent, Seed, Texture, Wallpaper
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Color, Record, whole
from impasto.tools.blocks import writing
from impasto.tools.call import Call
from impasto.tools.registry import WriteArguments, tool

_PARTS = {"color": "color", "gradient": "gradient", "texture": "texture", "image": "wallpaper", "dynamic": "dynamic"}
"""For each type, the argument that describes it."""


def _one_of(names: object) -> Meta:
    """Listed in the schema and checked by the tool, whose refusal gives the names."""
    return Meta(max_length=100, extra_json_schema={"enum": list(get_args(names))})


_Color = Annotated[str, Meta(max_length=64, description="#rrggbb")]


class Gradient(Struct, forbid_unknown_fields=True):
    color1: _Color
    color2: _Color
    angle: Annotated[float, Meta(ge=-360, le=360, description="As in CSS: 90 runs to the right, 180 down.")] = 135


class Pattern(Struct, forbid_unknown_fields=True):
    name: Annotated[str, _one_of(Texture)]
    color1: Annotated[_Color, Meta(description="The ground.")] = "#111827"
    color2: Annotated[_Color, Meta(description="The pattern. By default it is faint.")] | None = None


class Seeded(Struct, forbid_unknown_fields=True):
    style: Annotated[str, _one_of(Dynamic)]
    colors: Annotated[list[_Color], Meta(min_length=2, max_length=5, description="The first is the ground.")] | None = (
        None
    )
    seed: Seed = 1


class SetCanvasBackground(WriteArguments):
    type: Literal["color", "gradient", "texture", "image", "dynamic"] | None = None
    color: Color | None = None
    gradient: Gradient | None = None
    texture: Pattern | None = None
    wallpaper: Annotated[str, _one_of(Wallpaper)] | None = None
    dynamic: Seeded | None = None
    blur: Percent | None = None
    noise: Percent | None = None


@tool("blocks")
async def set_canvas_background(call: Call, arguments: SetCanvasBackground) -> Record:
    """Set the background. Each type takes the argument of its name, but image takes wallpaper.

    A dynamic one is the same for the same seed, and its first colour is the ground. blur and noise run from 0 to 100,
    and stay as they are if left out. For a photo, send an image block to the back.
    """
    settings = await writing.settings_of(call)
    before = settings["backdrop"] or {}
    backdrop = _backdrop(arguments)
    backdrop = dict(before) if backdrop is None else backdrop
    for name, given in (("blur", arguments.blur), ("noise", arguments.noise)):
        backdrop[name] = before.get(name, 0) if given is None else given
    backdrop = whole({name: value for name, value in backdrop.items() if value or name not in ("blur", "noise")})
    fields: Record = {"backdrop": backdrop} | ({"background": arguments.color} if arguments.color is not None else {})
    if not (settings["width"] and settings["height"]):
        if backdrop:
            raise invalid("NO_SIZE", "An endless canvas can have only a plain colour.", "Call set_canvas_size first.")
        del fields["backdrop"]
    elif "type" in backdrop:
        size = settings["width"], settings["height"]
        fields["background"] = await call.services.workers.run(
            "impasto.render.backdrops.compose:average", backdrop, *size
        )
    return await writing.submit(
        call, [{"op": "configure", **fields}], report={"background": background_of(settings | fields)}
    )


def _backdrop(arguments: SetCanvasBackground) -> Record | None:
    """None if the call sets only blur or noise."""
    given = [part for part in _PARTS.values() if getattr(arguments, part) is not None]
    wanted = _PARTS[arguments.type] if arguments.type else next(iter(given), None)
    if wanted is None:
        if arguments.blur is None and arguments.noise is None:
            raise invalid("INVALID_ARGUMENTS", "This call gives no background.", "Give a type, or blur or noise.")
        return None
    if given != [wanted]:
        reason = f"This background takes the argument {wanted} alone, and the call gives {', '.join(given) or 'none'}."
        raise invalid("INVALID_ARGUMENTS", reason, "describe_tools has the schema.")
    if gradient := arguments.gradient:
        return {"type": "gradient", "colors": _hexes(gradient.color1, gradient.color2), "angle": gradient.angle}
    if pattern := arguments.texture:
        name = _chosen("texture", pattern.name, TEXTURES)
        return {"type": "texture", "texture": name, "colors": _hexes(pattern.color1, pattern.color2)}
    if seeded := arguments.dynamic:
        style = _chosen("style", seeded.style, get_args(Dynamic))
        return {"type": "dynamic", "style": style, "colors": _hexes(*seeded.colors or ()), "seed": seeded.seed}
    if arguments.wallpaper is not None:
        numbered = {f"wallpaper{number}": name for number, name in enumerate(WALLPAPERS, 1)}
        name = numbered.get(arguments.wallpaper, arguments.wallpaper)
        return {"type": "wallpaper", "wallpaper": _chosen("wallpaper", name, WALLPAPERS)}
    return {}


def _chosen(what: str, name: str, names: tuple[str, ...]) -> str:
    if name.strip().lower() not in names:
        raise invalid("INVALID_ARGUMENTS", f"There is no {what} {quoted(name)}.", f"Use {', '.join(names)}.")
    return name.strip().lower()


def _hexes(*colors: str | None) -> list[str]:
    for color in colors:
        try:
            msgspec.convert(color, Hex | None)
        except msgspec.ValidationError:
            raise invalid(
                "INVALID_ARGUMENTS", f"{quoted(str(color))} is not an opaque hex colour.", "Use #rrggbb."
            ) from None
    return [color for color in colors if color]


def background_of(settings: Record) -> Record:
    """As set_canvas_background would take it."""
    backdrop = msgspec.convert(settings["backdrop"] or {}, Backdrop)
    pair = dict(zip(("color1", "color2"), backdrop.colors, strict=False))
    parts = {
        "color": settings["background"],
        "gradient": pair | {"angle": backdrop.angle},
        "texture": {"name": backdrop.texture, **pair},
        "wallpaper": backdrop.wallpaper,
        "dynamic": {"style": backdrop.style, "seed": backdrop.seed} | ({"colors": backdrop.colors} if pair else {}),
    }
    name = "image" if backdrop.type == "wallpaper" else backdrop.type
    shown: Record = whole(
        {"type": name, backdrop.type: parts[backdrop.type], "blur": backdrop.blur, "noise": backdrop.noise}
    )
    return shown
