"""Splices, undo inside a text, line breaking and bidi."""

import random

import pytest

from impasto.canvas.drawing import Font
from impasto.canvas.splices import diff, spliced
from impasto.canvas.text_undo import TextHistory
from impasto.render import fonts
from impasto.render.fonts import stack_for
from impasto.render.lettering import runs_of
from impasto.render.typesetting import typeset
from tests.support.lettering import SAMPLES


def edited(chance, text):
    for _ in range(chance.randint(1, 2)):
        start = chance.randint(0, len(text))
        inserted = "".join(chance.choices("ab 語😀\n", k=chance.randrange(5)))
        text = text[:start] + inserted + text[start + chance.randrange(4) :]
    return text


def test_undoing_every_edit_in_any_order_gives_the_first_text_and_redoing_them_the_last():
    for seed in range(300):
        undo_and_redo_all(random.Random(seed))


def undo_and_redo_all(chance):
    first = text = edited(chance, "a start")
    history, turns, undone = TextHistory(text), list("uvwxyz"), set()
    for turn in turns:
        splices = diff(text, after := edited(chance, text))
        assert spliced(text, splices) == after
        history.edit(turn, splices)
        text = after
    for expected in (first, text):
        for turn in chance.sample(turns, len(turns)):
            undone ^= {turn}
            splices, revived = history.without((set(turns) - undone).__contains__)
            history.compensate(splices, revived)
            text = spliced(text, splices)
        assert text == expected


def test_edits_between_undos_keep_their_authors():
    for seed in range(300):
        chance = random.Random(seed)
        first = text = edited(chance, "a start")
        history, counting, turns = TextHistory(text), set(), []
        for step in range(20):
            if turns and chance.random() < 0.5:
                counting ^= {chance.choice(turns)}
                splices, revived = history.without(counting.__contains__)
                history.compensate(splices, revived)
            else:
                turns.append(str(step))
                counting.add(str(step))
                history.edit(str(step), splices := diff(text, edited(chance, text)))
            text = spliced(text, splices)
        assert spliced(text, history.without(set().__contains__)[0]) == first


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("one two three", 70, ("one two", "three")),
        ("a\r\n\nb", None, ("a", "", "b")),
        ("and/or this", 60, ("and/or", "this")),
        ("订单服务网关", 50, ("订单服", "务网关")),
        ("WWWWW", 35, ("WW", "WW", "W")),
    ],
)
def test_lines_break_where_a_browser_breaks_them(text, width, lines):
    block = typeset(text, Font("sans", 16, False), width)
    assert (block.lines, block.height) == (lines, 20 * len(lines))


@pytest.mark.parametrize(
    ("text", "left_to_right"),
    [
        ("ab שלום cd", ["ab ", "שלום", " cd"]),
        ("אב 12 גד", ["גד", " ", "12", " ", "אב"]),
        ("אב (cd)", [")", "cd", " (", "אב"]),
        ("a \u2067אב c\u2069", ["a \u2067", "c", " ", "אב", "\u2069"]),
    ],
)
def test_mixed_directions_are_put_in_order(text, left_to_right):
    runs, _ = runs_of(text, stack_for(text, "sans", False))
    assert [run.text for run in sorted(runs, key=lambda run: run.left)] == left_to_right


def test_every_sample_has_a_glyph_for_each_character_and_plain_text_needs_one_font():
    plain = "".join(filter(fonts._PLAIN.fullmatch, map(chr, range(0x500))))
    for family in ("sans", "mono"):
        for text in (plain, *SAMPLES.values()):
            runs, _ = runs_of(text, stack_for(text, family, True))
            assert [run.text for run in runs if not all(glyph for glyph, _, _ in run.glyphs)] == []
