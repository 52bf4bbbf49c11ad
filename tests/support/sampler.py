"""A drawing with every way of painting in it."""

import io

from PIL import Image

from tests.support.operations import box, connect, data_url


def quarters(file_format="PNG", **options):
    """Red and lime over blue and yellow."""
    picture = Image.new("RGB", (2, 2))
    picture.putdata([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)])
    picture.resize((200, 200), Image.Resampling.NEAREST).save(file := io.BytesIO(), file_format, **options)
    return data_url(file.getvalue())


def add(kind, x, y, **fields):
    return {"op": "add", "kind": kind, "x": x, "y": y, **fields}


def sampler():
    sideways = Image.Exif()
    sideways[0x0112] = 6
    square = {"width": 90, "height": 90}
    disc = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4" cy="5" r="4" fill="teal"/></svg>'
    return [
        box("a", 0, 0, text="Orders 订单 🚀", fill="#a5d8ff", width=170),
        box("b", 320, 0, text="Turned 👍🏽", shape="ellipse", rotation=30, fill="hsl(40, 100%, 70%)", width=170),
        connect("c", "a", "b", text="calls"),
        box("d", 60, 40, text="Faint", opacity=0.5, fill="red", strokeWidth=8),
        box("e", 560, 0, text="שלום", shape="diamond", strokeStyle="dashed", fill="rgba(0, 128, 0, 0.3)", width=160),
        add("text", 0, 130, text="Half-clear ink", color="#0000ff80", fontSize=30, bold=True),
        add("text", 240, 140, text="upside down", rotation=180, fontFamily="mono"),
        add("line", 420, 130, points=[[420, 130], [500, 190], [580, 130]], path="curved", strokeStyle="dotted"),
        add("freehand", 620, 130, points=[[620, 130], [650, 180], [680, 140], [720, 190]], strokeWidth=4),
        add("image", 0, 220, src=quarters(), **square),
        add("image", 110, 220, src=quarters("WEBP", lossless=True), crop=[0.25, 0.4, 0.75, 0.6], **square),
        add("image", 240, 220, src=quarters(), crop=[0.25, 0.25, 0.5, 0.75], rotation=20, opacity=0.7, **square),
        add("image", 370, 220, src=quarters("JPEG", exif=sideways), **square),
        add("image", 480, 220, src=data_url(disc, "image/svg+xml"), crop=[0, 0, 0.6, 0.6], **square),
        add("text", 0, 320, text="Ag🎨", fontSize=280),
    ]
