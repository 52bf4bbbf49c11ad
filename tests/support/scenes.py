"""Scenes as Excalidraw saves them today, and scoped operations on them."""

import json
import zlib

from tests.support.drawings import item

COLUMNS, ROWS = (30, 330, 630, 930), (150, 365, 580)


def element(element_id, element_type, x=0, y=0, width=240, height=100, **fields):
    usual = {
        "angle": 0,
        "strokeColor": "#1e1e1e",
        "backgroundColor": "transparent",
        "fillStyle": "solid",
        "strokeWidth": 2,
        "strokeStyle": "solid",
        "roughness": 1,
        "opacity": 100,
        "groupIds": [],
        "frameId": None,
        "roundness": None,
        "seed": zlib.crc32(element_id.encode()) >> 1,
        "version": 7,
        "versionNonce": 11,
        "isDeleted": False,
        "boundElements": None,
        "updated": 1700000000000,
        "link": None,
        "locked": False,
    }
    return item(element_id, element_type, x, y, width, height, **usual | fields)


def words(element_id, text, x, y, width=200, **fields):
    font = {"fontSize": 20, "fontFamily": 5, "lineHeight": 1.25, "textAlign": "left", "verticalAlign": "top"}
    usual = {"text": text, "originalText": text, "containerId": None, "autoResize": True, **font}
    return element(element_id, "text", x, y, width, 25, **usual | fields)


def node(element_id, text, x, y, element_type="rectangle", **fields):
    label = {"containerId": element_id, "textAlign": "center", "verticalAlign": "middle"}
    bound = [{"id": f"{element_id}-label", "type": "text"}]
    return [
        element(element_id, element_type, x, y, boundElements=bound, **fields),
        words(f"{element_id}-label", text, x + 20, y + 37.5, **label),
    ]


def edge(element_id, source, target, points, gap=10, **fields):
    """Between two of Excalidraw's elements, which gain their half of the binding."""
    (x, y), (xs, ys) = points[0], zip(*points, strict=True)
    ends = {"startBinding": source, "endBinding": target}
    for end in ends.values():
        end["boundElements"] = [*(end["boundElements"] or []), {"id": element_id, "type": "arrow"}]
    usual = {name: {"elementId": end["id"], "focus": 0, "gap": gap} for name, end in ends.items()}
    usual |= {"points": [[px - x, py - y] for px, py in points], "startArrowhead": None, "endArrowhead": "arrow"}
    return element(element_id, "arrow", x, y, max(xs) - min(xs), max(ys) - min(ys), **usual | fields)


def saved(elements, **fields):
    scene = {"type": "excalidraw", "version": 2, "source": "tests", "elements": elements}
    return json.dumps(scene | {"appState": {"viewBackgroundColor": "#ffffff"}, "files": {}} | fields, indent=2) + "\n"


def bakery():
    """Nine nodes, nine arrows, a title, two notes and an underline: 31 elements."""
    places = {"order": (0, 0), "stock": (1, 0), "plan": (0, 1), "mix": (1, 1), "prove": (2, 1), "bake": (3, 1)}
    places |= {"deliver": (0, 2), "pack": (1, 2), "cool": (2, 2)}
    elements = [
        part
        for name, (column, row) in places.items()
        for part in node(name, name.title(), COLUMNS[column], ROWS[row], backgroundColor="#ffec99", fillStyle="hachure")
    ]
    at = {each["id"]: each for each in elements}
    for source, target, points in [
        ("order", "stock", [[280, 200], [320, 200]]),
        ("order", "plan", [[150, 260], [150, 355]]),
        ("stock", "mix", [[450, 260], [450, 355]]),
        ("plan", "mix", [[280, 415], [320, 415]]),
        ("mix", "prove", [[580, 415], [620, 415]]),
        ("prove", "bake", [[880, 415], [920, 415]]),
        ("bake", "cool", [[966.28, 475], [833.72, 570]]),
        ("cool", "pack", [[620, 630], [580, 630]]),
        ("pack", "deliver", [[320, 630], [280, 630]]),
    ]:
        elements.append(edge(f"edge-{source}-{target}", at[source], at[target], points))
    wave = [[step * 12, step % 3 * 1.5] for step in range(20)]
    return saved(
        [
            *elements,
            words("title", "From order to doorstep", 30, 60, customData={"owner": "bakery"}),
            words("note-oven", "The oven is the bottleneck", 930, 320, strokeColor="#e03131"),
            words("note-van", "The van leaves at six", 30, 710, strokeColor="#e03131"),
            element("underline", "freedraw", 30, 740, 228, 3, points=wave, pressures=[], simulatePressure=True),
        ],
        shopNotes={"kept": [1, 2.5, None]},
    )


def add_node(element_id, x, y, text=None, width=240, height=100, **fields):
    box = {"x": x, "y": y, "width": width, "height": height}
    label = {"label": {"id": f"{element_id}-label", "text": text, "fontSize": 24}} if text else {}
    return {"op": "addNode", "id": element_id, "type": "rectangle", **box, "region": box, **label} | fields


def join(source, target, **fields):
    return {"op": "connect", "id": f"edge-{source}-{target}", "fromId": source, "toId": target} | fields


def on(target, op, **fields):
    return {"op": op, "targetId": target, **fields}


BLUE = {"backgroundColor": "#a5d8ff", "strokeColor": "#1971c2"}
EXTENSION = [
    add_node("shop", 630, 150, "Web shop\nOrders by night", style=BLUE),
    add_node("counter", 930, 580, "Counter\nSold while warm", style=BLUE),
    join("shop", "stock"),
    join("shop", "plan"),
    join("cool", "counter"),
]


def by_id(content):
    return {each["id"]: each for each in json.loads(content)["elements"]}


def differing(before, after):
    """For each element of the first file that differs in the second, the fields in which it does."""
    first, second = by_id(before), by_id(after)
    names = {
        key: {n for n in old | second[key] if old.get(n, ...) != second[key].get(n, ...)} for key, old in first.items()
    }
    return {key: found for key, found in names.items() if found}
