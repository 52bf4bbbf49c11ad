"""Eases and tweens, against GSAP itself."""

import pytest

from impasto.canvas.animation.eases import ease_named
from impasto.canvas.animation.timeline import channels_of, is_on
from impasto.canvas.kinds import filled
from impasto.canvas.refusal import Refusal
from impasto.canvas.schema import ANIMATIONS, PLAIN_SCHEMAS
from impasto.canvas.values import rgba
from tests.support.studio import ALL_EASES, played_by_gsap


def tween(method="to", **fields):
    return PLAIN_SCHEMAS[ANIMATIONS].filled({"method": method, **fields})


def channels(tweens):
    return channels_of(filled({"kind": "text"}), [(f"a{index}", one) for index, one in enumerate(tweens)])


def test_every_ease_gives_gsaps_values():
    times = [step / 200 for step in range(201)]
    timelines = [[tween(ease=ease, properties={"x": 1000})] for ease in ALL_EASES]
    for ease, tweens, theirs in zip(ALL_EASES, timelines, played_by_gsap(timelines, times), strict=True):
        channel = channels(tweens)["x"]
        assert [channel.at(time) for time in times] == pytest.approx([at["x"] for at in theirs], abs=1e-4), ease


def test_methods_sequences_keyframes_and_colours_play_as_in_gsap():
    keyframes = [
        {"percentage": 25, "properties": {"x": 300}},
        {"percentage": 60, "properties": {"x": -50}, "ease": "bounce.out"},
    ]
    timelines = [
        [tween("from", position=1, properties={"x": -200, "opacity": 0})],
        [tween("fromTo", position=0.5, duration=2, fromProperties={"x": 10}, properties={"x": 90}, ease="back.inOut")],
        [tween("set", position=1, duration=0, properties={"x": 40}), tween(position=1, properties={"x": 100})],
        [tween("from", properties={"opacity": 0}), tween(position=2, properties={"opacity": 0.2}, ease="sine.in")],
        [tween(properties={"x": 100}, ease="none"), tween(position=0.5, duration=2, properties={"x": 0})],
        [tween(position=0.5, duration=2, properties={"x": 100}, keyframes=keyframes, ease="power1.inOut")],
        [tween(duration=3, properties={"color": "#ff8800"}, ease="none")],
    ]
    times = [step / 8 for step in range(28)]
    for tweens, theirs in zip(timelines, played_by_gsap(timelines, times), strict=True):
        for name, channel in channels(tweens).items():
            for time, at in zip(times, theirs, strict=True):
                ours, expected = (rgba(v) if name == "color" else v for v in (channel.at(time), at[name]))
                assert ours == pytest.approx(expected, abs=1 if name == "color" else 1e-3), (tweens, time)


def test_an_overshoot_stays_within_what_can_be_drawn_and_a_fade_keeps_its_hue():
    found = channels([tween(properties={"opacity": 0, "scale": 0, "backgroundColor": "red"}, ease="back.out")])
    assert (found["opacity"].at(0.6), found["scale"].at(0.6)) == (0, 0)
    assert found["backgroundColor"].at(0.1).startswith("#ff0000")


def test_clips_that_meet_never_show_together_and_the_last_stays_to_the_end():
    first, second = {"start": 0.1, "duration": 0.2}, {"start": 0.3, "duration": 0.7}
    shown = [[is_on(clip, time, 1) for clip in (first, second)] for time in (0, 0.1, 0.3, 1)]
    assert shown == [[False, False], [True, False], [False, True], [False, True]]


def test_eases_are_read_as_people_write_them():
    spellings = {"Power2.easeOut": "power2.out", "sine": "sine.out", "linear": "none", "Quad.inout": "power1.inOut"}
    spellings |= {" elastic.out(1, .3)": "elastic.out(1,0.3)", "steps(12)": "steps(12)", "back(2)": "back.out(2)"}
    assert {spelled: ease_named(spelled) for spelled in spellings} == spellings
    for wrong in ("power5.out", "ease-in", "sine.out(2)", "steps(0)", "steps", "back.out(nan)", "", None, 3):
        with pytest.raises(Refusal, match="There is no ease"):
            ease_named(wrong)
