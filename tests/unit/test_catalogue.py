"""The indexes that spare tools from going through all the elements agree with doing so."""

import pickle
import random
from contextlib import suppress

from impasto.canvas.catalogue import by_group, by_page, by_right_edge
from impasto.canvas.geometry import Box
from impasto.canvas.order import Order
from impasto.canvas.refusal import Refusal
from impasto.render.framing import frame, window_of
from tests.support.operations import box, connect, remove, update
from tests.support.sketch import Sketch


def any_edit(chance, sketch):
    ids = list(sketch.canvas.elements)
    new, key = f"e{len(ids)}", chance.choice(ids)
    x, y = chance.randrange(-3000, 3000), chance.randrange(-3000, 3000)
    return chance.choice(
        [
            box(new, x, y, page=chance.choice(["page1", "page1", "other"]), rotation=chance.choice([0, 40])),
            box(new, x, y, width=chance.randrange(9000), shadowX=-500, z=sketch.canvas.elements[key]["z"]),
            connect(new, key, chance.choice(ids), text="A label " * chance.randrange(40), fontSize=60),
            update(key, x=x, y=y),
            update(key, hidden=chance.random() < 0.5, groups=chance.choices("fgh", k=2)),
            {"op": "reorder", "ids": [key], "to": chance.choice(["front", "back", "forward", "backward"])},
            remove(key),
        ]
    )


def test_scenes_keep_their_moment_and_the_catalogue_misses_nothing():
    chance, sketch, scenes = random.Random(1), Sketch({"op": "add_page", "id": "other"}, box("first")), []
    canvas = sketch.canvas
    for _ in range(40):
        for _ in range(8):
            with suppress(Refusal):
                sketch.edit(any_edit(chance, sketch))
        canvas.catalogue.listing(by_right_edge).step(3)  # It stays behind.
        scene = canvas.scene()
        lent = canvas.catalogue.listing(by_page).lend("page1")
        scenes.append((canvas.scene().records["elements"], dict(canvas.elements), lent, list(lent)))
        for headings, heading in ((by_page, "page1"), (by_page, "other"), (by_group, "g")):
            wanted = sorted((e["z"], key) for key, e in scene.live("elements") if heading in headings(e))
            assert list(canvas.catalogue.listing(headings).under(heading)) == wanted
        region = Box(chance.randrange(-3000, 3000), chance.randrange(-3000, 3000), 700, 500)
        places = canvas.catalogue.places(
            set(canvas.catalogue.regions.touching("page1", window_of(scene, region, None)))
        )
        assert all(list(canvas.elements)[place] == key for place, key in places)
        assert frame(scene.keeping(key for _, key in places), None, region) == frame(scene, None, region)
    columns = canvas.catalogue.listing(by_right_edge)
    filed = sorted((key, column) for column in columns.headings() for _, key in columns.under(column))
    assert filed == sorted((key, *by_right_edge(element)) for key, element in scene.live("elements"))
    for frozen, copy, lent, levels in scenes:
        assert (list(frozen), list(lent)) == (list(copy), levels)
        assert [frozen.get(key) for key in canvas.elements] == [copy.get(key) for key in canvas.elements]
        assert list(pickle.loads(pickle.dumps(frozen)).items()) == list(copy.items())


def test_an_amended_order_reads_as_the_sorted_list_would():
    chance = random.Random(2)
    for _ in range(200):
        levels = [(chance.choice("abc"), f"e{number}") for number in range(chance.randrange(1, 14))]
        first, second, third = ([level for level in levels if chance.random() < 0.6] for _ in range(3))
        order = Order(sorted(first), {*first} - {*second}, {*second} - {*first})
        order, wanted = order.amended({*second} - {*third}, {*third} - {*second}), sorted(third)
        assert [order.depth(level) for level in wanted] == list(range(len(order)))
        for start in range(16):
            assert order[start : start + 3] == [key for _, key in wanted[start : start + 3]]


def test_reordering_passes_the_next_element_even_among_equals_and_in_one_call():
    sketch = Sketch(*(box(key, z=z) for key, z in zip("abcdef", ("a0", "a1", "a1", "a1", "a2", "a3"), strict=True)))

    def after(*moves):
        sketch.edit(*({"op": "reorder", "ids": list(ids), "to": to} for ids, to in moves))
        return "".join(sketch.elements())

    assert after(("a", "forward")) == "bcdaef"
    assert after(("f", "backward"), ("f", "backward")) == "bcdfae"
    assert after(("e", "back"), ("a", "back"), ("bf", "front")) == "aecdbf"
