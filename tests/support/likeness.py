"""Comparing what the editor shows with the server's pictures."""

import io

from PIL import Image, ImageChops, ImageFilter

CELL = 200


REGION = {"x": 0, "y": 0, "width": 3 * CELL, "height": 3 * CELL}


def unlike_cells(one, other):
    """The cells where, with antialiasing blurred away, more than a few pixels differ plainly."""
    blurred = [image.filter(ImageFilter.GaussianBlur(1.5)) for image in (one, other)]
    red, green, blue = ImageChops.difference(*blurred).split()
    plain = ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda value: 255 * (value > 40))
    cells = [(x, y, x + CELL, y + CELL) for y in range(0, one.height, CELL) for x in range(0, one.width, CELL)]
    return {cell[:2]: count for cell in cells if (count := plain.crop(cell).histogram()[255]) > 30}


def screenshot(tab):
    tab.page.wait_for_function("() => document.fonts.status === 'loaded'")
    x, y = tab.at(0, 0)
    only_the_sheet = ".editor > :not(.stage), .overlay { display: none }"
    content = tab.page.screenshot(clip=REGION | {"x": x, "y": y}, style=only_the_sheet)
    return Image.open(io.BytesIO(content)).convert("RGB")


def halves():
    """Red at the left and blue at the right."""
    image, buffer = Image.new("RGB", (200, 100), "red"), io.BytesIO()
    image.paste("blue", (100, 0, 200, 100))
    image.save(buffer, "PNG")
    return buffer.getvalue()
