"""Short ways to write operations."""

import base64
import io
import math

from PIL import Image


def box(element_id, x=0, y=0, **fields):
    return {"op": "add", "id": element_id, "kind": "shape", "x": x, "y": y, "width": 120, "height": 60, **fields}


def update(element_id, **fields):
    return {"op": "update", "id": element_id, **fields}


def remove(element_id):
    return {"op": "remove", "id": element_id}


def connect(element_id, source, target, **fields):
    return {"op": "connect", "id": element_id, "from": source, "to": target, **fields}


def grid(count, prefix="b"):
    return [box(f"{prefix}{i}", i % 100 * 160, i // 100 * 100, text=f"Box {i}") for i in range(count)]


def png(color="red", size=(40, 20)):
    buffer = io.BytesIO()
    Image.new("RGB", size, color).save(buffer, "PNG")
    return buffer.getvalue()


def data_url(content, media_type="image/png"):
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture(answer):
    return Image.open(io.BytesIO(base64.b64decode(answer["image"]))).convert("RGB")


def on_outline(point, element):
    """Of an upright rectangle."""
    dx = abs(point[0] - element["x"] - element["width"] / 2) - element["width"] / 2
    dy = abs(point[1] - element["y"] - element["height"] / 2) - element["height"] / 2
    return math.isclose(max(dx, dy), 0, abs_tol=0.1)
