"""Narrowing a scene to what a tool needs, by the catalogue of its canvas.

A narrowed scene has at least the elements that were asked for, so a tool treats it just as it would the whole. It is
the whole where they are very many, and for a scene that the catalogue does not know, such as an old revision.
"""

import asyncio
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import attrgetter, methodcaller
from typing import TypeVar, cast

from impasto.canvas.catalogue import Catalogue, Headings, Index, Level, Listing, Regions, by_right_edge
from impasto.canvas.frozen import Earlier, Frozen
from impasto.canvas.geometry import Box
from impasto.canvas.order import Order
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, PAGES
from impasto.engine.writer import ReloadError, Writer
from impasto.tools.call import Call

_I = TypeVar("_I", bound=Index)
_T = TypeVar("_T")
_AT_ONCE, _MOST = 300, 8_000

Places = list[tuple[int, str]]
"""Ids in the order of their making, each after its place in that order."""


async def near(call: Call, scene: Scene, page: str, *regions: Box) -> Scene:
    """With the elements that show in some regions, or lie there."""
    return _narrowed(scene, await places_near(call, scene, page, *regions))


async def under(call: Call, scene: Scene, headings: Headings, wanted: Iterable[Hashable] | None = None) -> Scene:
    """With the elements under some headings, by default any."""
    return _narrowed(scene, await places_under(call, scene, headings, wanted))


async def furthest_right(call: Call, scene: Scene, page: str) -> Scene:
    """With the element of a page that reaches furthest to the right."""

    def find(listing: Listing) -> Iterator[str]:
        columns = [column for column in cast("list[tuple[str, float]]", listing.headings()) if column[0] == page]
        return (key for _, key in listing.under(max(columns, default=None)))

    def places(catalogue: Catalogue, listing: Listing, earlier: Earlier) -> Places | None:
        return None if earlier else catalogue.places(find(listing))

    return _narrowed(scene, await _consult(call, scene, methodcaller("listing", by_right_edge), places))


def joined(scene: Scene, *parts: Scene) -> Scene:
    """With the elements of several narrowings of a scene."""
    if any(part is scene for part in parts):
        return scene
    return scene.replacing({ELEMENTS: {key: e for part in parts for key, e in part.records[ELEMENTS].items()}})


async def places_near(call: Call, scene: Scene, page: str | None, *regions: Box) -> Places | None:
    pages = [page] if page else list(scene.records[PAGES])

    def find(index: Regions) -> Iterable[str]:
        return (key for each in pages for region in regions for key in index.touching(each, region))

    return await _places(call, scene, attrgetter("regions"), find)


async def places_under(
    call: Call, scene: Scene, headings: Headings, wanted: Iterable[Hashable] | None
) -> Places | None:
    def find(listing: Listing) -> Iterable[str]:
        lists = list(map(listing.under, listing.headings() if wanted is None else wanted))
        return (key for _, key in chain(*lists))

    return await _places(call, scene, methodcaller("listing", headings), find)


async def in_order(call: Call, scene: Scene, headings: Headings, heading: Hashable) -> Order:
    """Exactly the scene's elements under one heading."""

    def order(catalogue: Catalogue, listing: Listing, earlier: Earlier) -> Order:
        def levels(elements: Earlier | dict[str, dict[str, object]]) -> list[Level]:
            return [(z, key) for key in earlier for own, z in listing.entries(elements[key]) if own == heading]

        return Order(listing.lend(heading), without=levels(catalogue.elements), plus=levels(earlier))

    def sort() -> Order:
        return Order(sorted((e["z"], key) for key, e in scene.live(ELEMENTS) if heading in headings(e)))

    found = await _consult(call, scene, methodcaller("listing", headings), order)
    return await asyncio.to_thread(sort) if found is None else found


async def catch_up(call: Call, headings: Headings) -> None:
    """Before a look that uses a listing, which would otherwise catch up all at once."""
    writer = await call.engine.writer(call.canvas, call.caller)
    await _once_caught_up(writer, methodcaller("listing", headings), lambda _: None)


def _narrowed(scene: Scene, places: Places | None) -> Scene:
    return scene if places is None else scene.keeping(key for _, key in places)


async def _places(
    call: Call, scene: Scene, index_in: Callable[[Catalogue], _I], find: Callable[[_I], Iterable[str]]
) -> Places | None:
    def places(catalogue: Catalogue, index: _I, earlier: Earlier) -> Places | None:
        # What has changed since the scene may have been anywhere then.
        found = list(islice(chain(earlier, find(index)), _MOST + 1))
        if len(found) > _MOST:
            return None
        return catalogue.places({key for key in found if earlier.get(key, True)})

    return await _consult(call, scene, index_in, places)


async def _consult(
    call: Call, scene: Scene, index_in: Callable[[Catalogue], _I], ask: Callable[[Catalogue, _I, Earlier], _T | None]
) -> _T | None:
    writer, elements = await call.engine.writer(call.canvas, call.caller), scene.records[ELEMENTS]
    catalogue = writer.state.canvas.catalogue
    if not isinstance(elements, Frozen) or elements.present is not catalogue.elements:
        return None
    return await _once_caught_up(writer, index_in, lambda index: ask(catalogue, index, elements.earlier))


async def _once_caught_up(writer: Writer, index_in: Callable[[Catalogue], _I], ask: Callable[[_I], _T]) -> _T | None:
    """An index that is far behind catches up a little at a time, so that other callers get their turns."""
    catalogue = writer.state.canvas.catalogue

    def step() -> tuple[bool, _T | None]:
        index = index_in(catalogue)
        return (True, ask(index)) if index.step(_AT_ONCE) else (False, None)

    with suppress(ReloadError):
        # Writes may come faster than it catches up.
        for _ in range(2 + 2 * len(catalogue.elements) // _AT_ONCE):
            is_done, answer = await writer.look(step)
            if is_done:
                return answer
            await asyncio.sleep(0)
    return None
