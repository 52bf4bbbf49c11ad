"""Short ways to build a design."""

from tests.support.operations import data_url, picture, png

_SRC = data_url(png("#22c55e", (300, 200)))

BLOCKS = {
    "code": {
        "code": "def f(x):\n    return 'a'",
        "lang": "python",
        "theme": "dracula",
        "winstyle": "GTK",
        "tabs": True,
    },
    "text": {"text": "Hello", "textSize": 64, "isItalic": True, "fontFamily": "Playfair Display", "color": "#ffcc00"},
    "image": {"src": _SRC, "fit": "contain", "focalX": 20, "zoom": 150},
    "window": {"src": _SRC, "title": "Docs", "url": "example.com", "windowType": "browser", "windowStyle": "window"},
    "phone_mockup": {"src": _SRC, "device_model": "iPhone 14 Pro"},
    "shape": {"shape": "star", "points": 7, "innerRadius": 60, "strokeWidth": 4, "strokeColor": "#ffffff"},
    "icon": {"icon": "FaGithub", "iconColor": "#ff8800"},
    "qr": {"text": "hello", "foregroundColor": "#112233"},
    "drawing": {"points": [[0, 0, 0.2], [60, 40, 0.6], [120, 10, 1]], "strokeWidth": 8, "thinning": 0.7},
}
"""For each type, some properties that are not its defaults."""


def workspace(user, width=1080, height=1350):
    return user.on(user.call("create_workspace", name="Design", width=width, height=height)["canvasId"])


def add(design, block_type, place=None, /, **properties):
    return design.call("add_block", type=block_type, properties=properties, **place or {})


def drawn(design):
    return picture(design.call("export_image", destination="return"))
