"""Backdrops that follow from a few colours and a seed. The first colour is the ground."""

import math
from collections.abc import Sequence

from impasto.render.backdrops.brush import Brush, mixed


def mesh(brush: Brush, colors: Sequence[str]) -> None:
    brush.cover(colors[0])
    lights, start = [*colors[1:]] * (2 if len(colors) < 4 else 1), brush.between(0, math.tau)
    for number, color in enumerate(lights):
        angle, reach = start + math.tau * (number + brush.between(-0.2, 0.2)) / len(lights), brush.between(0.5, 0.68)
        x, y = 0.5 + math.cos(angle) * reach, 0.5 + math.sin(angle) * reach
        brush.glow(x, y, brush.between(0.75, 1), color, 0.95, brush.between(0.7, 1), brush.between(0, 180))


def lava(brush: Brush, colors: Sequence[str]) -> None:
    ground, lights, start = colors[0], colors[1:], brush.between(0, math.tau)
    brush.wash([ground, mixed(ground, lights[0], 0.22)])
    for number in range(9):
        angle, is_large = start + number * 2.4, number < 5
        reach = brush.between(0.52, 0.68) if is_large else brush.between(0.38, 0.5)
        x, y = 0.5 + math.cos(angle) * reach, 0.5 + math.sin(angle) * reach
        size = brush.between(0.15, 0.27) if is_large else brush.between(0.02, 0.06)
        color, other = lights[number % len(lights)], lights[(number + 1) % len(lights)]
        brush.glow(x, y, size * 2.3, color, 0.4)
        brush.blob(x, y, size, [color, mixed(other, ground, 0.25)])


def starfield(brush: Brush, colors: Sequence[str]) -> None:
    brush.wash([colors[0], mixed(colors[0], colors[1], 0.25)])
    for color in colors[1:]:
        brush.glow(brush.between(0, 1), brush.between(0, 1), brush.between(0.4, 0.7), color, 0.2)
    brush.stars(520, colors=["#ffffff", *(mixed(color, "#ffffff", 0.7) for color in colors[1:])])


def galaxy(brush: Brush, colors: Sequence[str]) -> None:
    lights, turn = colors[1:], brush.between(-50, 50)
    x, y = brush.between(0.35, 0.65), brush.between(0.35, 0.65)
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))

    def on_arm(arm: int, along: float, scatter: float) -> tuple[float, float]:
        angle, reach = arm * math.pi + along * 6.5, 0.03 + along * 0.62
        across, down = (
            part * reach + scatter * (0.3 + along) * (brush.between(-1, 1) + brush.between(-1, 1))
            for part in (math.cos(angle), math.sin(angle))
        )
        across, down = across * brush.span, down * 0.55 * brush.span
        return x + (across * cos - down * sin) / brush.width, y + (across * sin + down * cos) / brush.height

    brush.cover(colors[0])
    brush.stars(220)
    brush.glow(x, y, 0.9, lights[0], 0.4, 0.6, turn)
    for step in range(72):
        along = step / 72
        color = lights[min(len(lights) - 1, int((1 - along) * len(lights)))]
        brush.glow(*on_arm(step % 2, along, 0.012), 0.07 + along * 0.09, color, 0.3 - along * 0.2, 0.65, turn)
    for step in range(1100):
        color = mixed(lights[step % len(lights)], "#ffffff", 0.7)
        place = on_arm(step % 2, brush.between(0, 1), 0.05)
        brush.disc(*place, brush.between(0.0004, 0.0013), color, brush.between(0.25, 0.9))
    brush.glow(x, y, 0.17, mixed(lights[-1], "#ffffff", 0.75), 0.9, 0.55, turn)


DYNAMIC = {"mesh": mesh, "lava": lava, "starfield": starfield, "galaxy": galaxy}
