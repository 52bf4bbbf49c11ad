"""Whatever a person's editor may store, the design kinds and the effects draw without raising."""

import random
from typing import get_args
from xml.etree import ElementTree

import pytest

from impasto.canvas.backdrop import Dynamic, Texture, Wallpaper
from impasto.canvas.geometry import Box
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.design.path_data import stretched
from impasto.canvas.refusal import Refusal
from impasto.render.drawings import drawings
from impasto.render.framing import Frame
from impasto.render.icons import cleaned
from impasto.render.pictures import render
from impasto.tools.schemas import record_schemas
from tests.support.operations import png

TEXTS = [
    "",
    " \n\n",
    "a" * 300,
    "<b>&\"'\x07\r\n\t漢字 👍🏽 שלום",
    "M0 0L9 9a1 1 0 01.5.5",
    "M1",
    "<svg><g>",
    "x  y\xad" * 20,
]
SRC = "a" * 64
BOARD = Box(0, 0, 160, 120)


def any_value(chance, name, schema):
    if name == "src":
        return chance.choice(["", SRC, "b" * 64])
    if name == "samples":
        return [[chance.random() * 100, 5, chance.random()] for _ in range(chance.choice([0, 1, 2, 9]))]
    if name in ("clip", "crop"):
        return [chance.choice([0, 0.2, 1]) for _ in range(4)]
    if "enum" in schema:
        return chance.choice(schema["enum"])
    if schema.get("format") == "color":
        return chance.choice(["none", "red", "#1238", "hsl(10, 50%, 50%)"])
    if schema["type"] == "number":
        return chance.choice([max(schema["minimum"], -300), min(schema["maximum"], 3000), schema.get("default", 1)])
    return {"string": chance.choice(TEXTS), "boolean": chance.random() < 0.5}.get(schema["type"])


@pytest.mark.parametrize("kind", ["code", "drawing", "icon", "image", "phone", "qr", "window"])
def test_any_valid_fields_draw(kind):
    chance, schemas = random.Random(kind), record_schemas()[kind]
    names = [name for name in schemas if name not in ("kind", "x", "y", "z", "page", "removed", "groups", "track")]
    for _ in range(20):
        element = KINDS[kind].blank | {"width": 140, "height": 100}
        for name in chance.sample(names, 9):
            fields = {name: any_value(chance, name, schemas[name])}
            try:
                KINDS[kind].schema.check(fields)
            except Refusal:
                continue
            element |= fields
        shown, images = Frame(BOARD, "white", [], [element]), {SRC: (png(), "image/png")}
        assert render(shown, images, "png", (160, 120)).startswith(b"\x89PNG"), element
        ElementTree.fromstring(render(shown, images, "svg", (160, 120)))
        assert "parts" in drawings([element])[0]


def test_every_colour_field_refuses_what_is_no_colour():
    for kind, about in KINDS.items():
        for name, schema in record_schemas()[kind].items():
            if schema.get("format") == "color":
                with pytest.raises(Refusal, match="is not a colour"):
                    about.schema.check({name: "junk"})


def test_every_backdrop_differs_from_the_others_and_fits_any_board():
    looks = [
        {"type": name, field: value}
        for name, field, values in (
            ("texture", "texture", Texture),
            ("wallpaper", "wallpaper", Wallpaper),
            ("dynamic", "style", Dynamic),
        )
        for value in get_args(values)
    ]
    pictures = {render(Frame(BOARD, "white", [], [], backdrop=(look, BOARD)), {}, "png", (160, 120)) for look in looks}
    assert len(pictures) == len(looks)
    for look, board in zip(looks, [Box(0, 0, 1, 1), Box(0, 0, 1_000_000, 50)] * 20, strict=False):
        shown = Frame(BOARD.grown(9), "white", [], [], backdrop=(look | {"blur": 1, "noise": 9}, board))
        assert render(shown, {}, "png", (178, 138))


def test_path_data_is_stretched_command_by_command():
    assert stretched("m1 1 2 2H4v1a1,1 0 01.5.5z", (10, 10), Box(5, 0, 20, 10)) == "m7 1l4 2H13v1a2 1 0 0 1 1 0.5z"


def test_a_packs_icon_keeps_only_its_shapes():
    art = '<svg width="8" height="8" onload="x()"><script>x()</script><image href="/a.png"/><path d="M0 0H8V8Z"/></svg>'
    kept, warnings = cleaned({"a": art})
    assert [node.tag.rpartition("}")[2] for node in ElementTree.fromstring(kept["a"]).iter()] == ["svg", "path"]
    assert ("x()" in kept["a"], len(warnings)) == (False, 2)
    for broken in ("<svg><g>", "<html/>", "<svg/>", '<!DOCTYPE a [<!ENTITY b "c">]><svg/>', "<svg>" + "<g>" * 2000):
        with pytest.raises(Refusal, match="Icon 'a'"):
            cleaned({"a": broken})
