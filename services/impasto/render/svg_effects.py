"""An element's effects, as groups round its SVG."""

from impasto.canvas.effects import IDENTITY, SHADOW_COLOR, has_shadow, matrix_of, spill_of
from impasto.canvas.values import rgba
from impasto.render.effects import color_matrices, cut_of, ink_of, is_filtered
from impasto.render.layers import Layer


def clipped(content: str, path: str, name: str) -> str:
    return f'<clipPath id="{name}"><path d="{path}"/></clipPath><g clip-path="url(#{name})">{content}</g>'


def with_effects(content: str, layer: Layer, name: str) -> str:
    """`name` starts the ids that it needs."""
    record = layer.record
    if cut := cut_of(record):
        content = clipped(content, cut, f"{name}-cut")
    if (matrix := matrix_of(record)) != IDENTITY:
        x, y, shown = record["width"] / 2, record["height"] / 2, " ".join(f"{part:.6f}" for part in matrix)
        content = f'<g transform="translate({x} {y}) matrix({shown} 0 0) translate({-x} {-y})">{content}</g>'
    if not is_filtered(record):
        return content
    steps = []
    for rows in color_matrices(record):
        values = " ".join(f"{red:.4f} {green:.4f} {blue:.4f} 0 {constant:.4f}" for red, green, blue, constant in rows)
        steps.append(f'<feColorMatrix values="{values} 0 0 0 1 0"/>')
    if record.get("blur"):
        steps.append(f'<feGaussianBlur stdDeviation="{record["blur"]}"/>')
    if has_shadow(record):
        red, green, blue, alpha = rgba(record.get("shadowColor", SHADOW_COLOR))
        steps.append(
            f'<feDropShadow dx="{record.get("shadowX", 0)}" dy="{record.get("shadowY", 0)}" '
            f'stdDeviation="{record.get("shadowBlur", 0) / 2}" flood-color="#{red:02x}{green:02x}{blue:02x}" '
            f'flood-opacity="{alpha / 255:.3f}"/>'
        )
    region = " ".join(f'{key}="{value:.2f}"' for key, value in ink_of(layer).grown(spill_of(record))._asdict().items())
    return (
        f'<filter id="{name}" filterUnits="userSpaceOnUse" {region} color-interpolation-filters="sRGB">'
        f'{"".join(steps)}</filter><g filter="url(#{name})">{content}</g>'
    )
