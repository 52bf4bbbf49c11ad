"""Finding icons, by words or by name."""

import asyncio
import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta

from impasto.canvas.kinds.design.icon import font_awesome, name_of
from impasto.canvas.lookup import near_matches
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Id, Record
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.tools.blocks.icon_packs import icons_of, packs_of
from impasto.tools.call import Call
from impasto.tools.core.arguments import Query
from impasto.tools.registry import Arguments, tool

FONT_AWESOME = "font-awesome"

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_FIRST = "rocket star heart bolt check arrow-right lightbulb chart-line lock globe code users fire gear bell calendar"
"""What a search for nothing starts with."""


class Icon(NamedTuple):
    name: str
    set: str
    svg: str
    """Its paint is currentColor."""


class _Entry(NamedTuple):
    icon: Icon
    words: str
    aliases: str
    terms: str
    """Each of these three has a space at both ends of every word, so that `in` can match whole words."""


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text)).lower()} "


def _key(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


@cache
def _catalogue() -> tuple[list[_Entry], dict[str, Icon]]:
    """Font Awesome's icons, and each by all its spellings. Models know many by the names of older releases."""
    lines = Path(__file__).with_name("icon_terms.tsv").read_text().splitlines()
    known = {slug: rest for slug, *rest in (line.split("\t") for line in lines if not line.startswith("#"))}
    entries, older, named = list[_Entry](), dict[str, Icon](), dict[str, Icon]()
    for name, glyph in font_awesome().items():
        icon, (aliases, terms) = Icon(name, FONT_AWESOME, glyph.svg), known.get(glyph.slug, ("", ""))
        spaced = "|".join(map(_spaced, aliases.split()))
        entries.append(_Entry(icon, _spaced(glyph.slug), spaced, f" {terms} "))
        older |= {_key(name_of(alias, glyph.family == "regular")): icon for alias in aliases.split()}
        named[_key(name)] = icon
    first = _FIRST.split()
    entries.sort(key=lambda entry: (entry.icon.name not in map(name_of, first), "Reg" in entry.icon.name[:5]))
    return entries, older | named


def _ranked(entries: Iterable[_Entry], query: str) -> list[Icon]:
    bare, is_name = re.subn(r"^(Fa(Reg)?(?=[A-Z0-9])|fa-)", "", query.strip())
    words = _spaced(bare if is_name else bare.lower()).split()
    if not words:
        return [] if query.strip() else [entry.icon for entry in entries]
    whole, scored = f" {' '.join(words)} ", list[tuple[int, int, int, Icon]]()
    forms = [(f" {word} ", f" {word.removesuffix('s') if len(word) > 3 else word}") for word in words]
    for icon, name, aliases, terms in entries:
        score = 0
        for word, start in forms:
            if start in name:
                score += 10 if word in name else 7
            elif start in aliases or start in terms:
                score += 8 if word in aliases else 6 if word in terms else 3
        if score:
            score += 20 if whole == name else 15 if whole in aliases.split("|") else 0
            scored.append((-score, name.count(" "), len(scored), icon))
    return [icon for *_, icon in sorted(scored)]


async def search(engine: Engine, caller: Caller, query: str, sets: Collection[str] | None) -> list[Icon]:
    """The best come first."""
    packs = {f"pack:{pack.prefix}": pack for pack in await packs_of(engine, caller)}
    if unknown := [name for name in sets or () if name != FONT_AWESOME and name not in packs]:
        hint = f"The sets are: {', '.join([FONT_AWESOME, *packs])}. import_component installs a pack."
        raise invalid("UNKNOWN_SET", f"There is no icon set {quoted(unknown[0])}.", hint)
    arts = {name: await icons_of(engine, caller, pack) for name, pack in packs.items() if not sets or name in sets}

    def find() -> list[Icon]:
        own = [
            _Entry(Icon(f"{packs[found].prefix}:{name}", found, svg), _spaced(name), "", _spaced(packs[found].prefix))
            for found, icons in arts.items()
            for name, svg in icons.items()
        ]
        return _ranked([*own, *(_catalogue()[0] if not sets or FONT_AWESOME in sets else ())], query)

    return await asyncio.to_thread(find)


async def icon_named(call: Call, name: str) -> Icon:
    """FaRocket, in any letter case and with or without its Fa, or prefix:name."""
    prefix, colon, own = name.strip().partition(":")
    if colon:
        pack = next((pack for pack in await packs_of(call.engine, call.caller) if pack.prefix == prefix), None)
        if pack and own in pack.names:
            return Icon(f"{prefix}:{own}", f"pack:{prefix}", (await icons_of(call.engine, call.caller, pack))[own])
        near = [f"{prefix}:{other}" for other in near_matches(own[:200], list(pack.names))] if pack else []
        reason = (
            f"The pack {quoted(prefix)} has no icon {quoted(own)}."
            if pack
            else f"No pack has the prefix {quoted(prefix)}."
        )
    else:
        entries, named = await asyncio.to_thread(_catalogue)
        if icon := named.get(_key(name)) or named.get(f"fa{_key(name)}"):
            return icon
        near = [icon.name for icon in _ranked(entries, name[:200])[:3]] or near_matches(
            name[:200], list(font_awesome())
        )
        reason = f"Font Awesome has no icon {quoted(name)}."
    raise invalid("UNKNOWN_ICON", reason, f"{f'Did you mean {near[0]}? ' if near else ''}search_icons gives the names.")


class SearchIcons(Arguments):
    query: Query
    sets: Annotated[list[Id], Meta(max_length=60, description="font-awesome, or pack:PREFIX. By default all.")] = []
    limit: Annotated[int, Meta(ge=1, le=100)] = 30


@tool("blocks")
async def search_icons(call: Call, arguments: SearchIcons) -> Record:
    """Find icon names, for icon blocks and @type:icon variables, in Font Awesome and the installed packs."""
    found = await search(call.engine, call.caller, arguments.query, arguments.sets)
    answer = {"icons": [{"name": icon.name, "set": icon.set} for icon in found[: arguments.limit]], "total": len(found)}
    return answer if found else answer | {"hint": "Nothing matches. Try one plain English noun, such as chart or lock."}
