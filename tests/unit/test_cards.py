"""Laying out presented components, whatever is in them."""

import math
import random
import re

import pytest

from impasto.canvas.drawing import Label, Path
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.present.scales import scale_of
from impasto.render.typesetting import typeset


def card_of(kind, **fields):
    return KINDS[kind].card(KINDS[kind].schema.filled(KINDS[kind].stored_form(None, fields)), typeset)


def lines_of(card):
    return [line for mark in card.marks if isinstance(mark, Label) for line in mark.block.lines]


def check_finite(card):
    assert math.isfinite(card.y)
    assert not any(re.search("nan|inf", mark.data) for mark in card.marks if isinstance(mark, Path))


@pytest.mark.parametrize("chart_type", ["line_chart", "bar_chart", "pie_chart"])
def test_any_numbers_make_a_chart(chart_type):
    chance = random.Random(4)
    numbers = [0, 1, 7, 0.1 + 0.2, 0.3, 1e-9, 5e-324, 2024, 1e15, 1e15 - 1]
    numbers += [] if chart_type == "pie_chart" else [-1, -1e15, -5e-324]
    for _ in range(300):
        xs = numbers + ["", "a", "a long name " * 9] * chance.randrange(2)
        rows = [
            {"x": chance.choice(xs), "y": chance.choice(numbers), "series": chance.choice(["", "b"])}
            for _ in range(chance.choice([0, 1, 2, 3, 30]))
        ]
        size = {"width": chance.choice([0, 520, 9000]), "height": chance.choice([0, 340])}
        card = card_of("chart", chartType=chart_type, data=rows, **size)
        check_finite(card)
        assert len(card.marks) < 250


def test_ticks_are_round_and_distinct():
    def labels(low, high):
        return [label for _, label in scale_of(low, high, 5).ticks()]

    assert labels(0, 48_000) == ["0", "10k", "20k", "30k", "40k", "50k"]
    assert labels(2021, 2024) == ["2021", "2022", "2023", "2024"]
    assert labels(-0.3, 0.4) == ["-0.4", "-0.2", "0", "0.2", "0.4"]
    assert labels(1_000_001, 1_000_004)[:2] == ["1,000,001", "1,000,002"]


def test_markdown_keeps_its_words_inside_the_card_and_links_only_to_the_web():
    source = "<script>alert(1)</script> [a](javascript:alert(1)) [b](/api/tokens) ![c](https://example.com/c.png)"
    card = card_of("markdown", text=source)
    assert "".join(lines_of(card)).startswith("<script>alert(1)</script>")
    assert {spot.value for spot in card.spots} == {"https://example.com/c.png"}
    chance = random.Random(9)
    pieces = [
        "**",
        "*",
        "a`",
        "a~~",
        " ",
        " ",
        "\n",
        "\n\n",
        "- ",
        "1. ",
        "> ",
        "# ",
        "[x] ",
        "word",
        "w" * 90,
        "订单",
        "  \n",
    ]
    for _ in range(200):
        card = card_of("markdown", text=(text := "".join(chance.choices(pieces, k=40))))
        assert "".join(lines_of(card)).count("w") == text.count("w")
        assert all(m.box.x + m.block.width < card.right + 6 for m in card.marks if isinstance(m, Label)), text
    for deep in (
        "*" * 3000 + "a" + "*" * 3000,
        "> " * 3000 + "a",
        "- " * 3000 + "a",
        "[" * 3000,
        "|a" * 500 + "\n" + "|-" * 500,
    ):
        check_finite(card_of("markdown", text=deep))


def test_a_terminal_shows_its_last_lines_without_escapes():
    lines = ["old"] * 99 + ["\x1b]8;;https://example.com\x07link\x1b]8;;\x07 \x1b[38;5;31mok\x1b[2K", "x" * 100, "end"]
    shown = [line for line in lines_of(card_of("terminal", lines=lines)) if line]
    assert "".join(shown).endswith("oldlink ok" + "x" * 100 + "end")
    assert shown.count("old") < 15


def test_any_graph_makes_a_workflow_with_no_overlap():
    chance = random.Random(2)
    for count in (1, 2, 5, 12, 50):
        ids = [str(number) for number in range(count)]
        links = [{"from": chance.choice(ids), "to": chance.choice(ids), "label": "if"} for _ in range(2 * count)]
        card = card_of("workflow", nodes=[{"id": key} for key in ids], connections=links)
        check_finite(card)
        boxes = [spot.box for spot in card.spots]
        assert len(boxes) == count
        assert all(box.width > 0 and box.x >= card.left - 1 and box.right <= card.right + 1 for box in boxes)
        assert not any(a.overlaps(b) for index, a in enumerate(boxes) for b in boxes[:index])
