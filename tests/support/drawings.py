"""Excalidraw files: one of our own, and the public ones where they are at hand."""

import json
import os
from pathlib import Path


def public_files(pattern):
    """None, unless IMPASTO_CORPUS names their folder."""
    folder = os.environ.get("IMPASTO_CORPUS")
    return sorted(Path(folder).glob(pattern)) if folder else []


REAL_DRAWINGS = public_files("excalidraw/*.excalidraw")


def item(item_id, item_type, x=0, y=0, width=160, height=80, **fields):
    return {"id": item_id, "type": item_type, "x": x, "y": y, "width": width, "height": height, **fields}


def drawing(*items, **fields):
    return json.dumps({"type": "excalidraw", "version": 2, "elements": items, **fields}, indent=2, ensure_ascii=False)


PIPELINE = drawing(
    item("source", "rectangle", backgroundColor="#a5d8ff"),
    item("source-label", "text", text="Source\nfiles", originalText="Source files", containerId="source"),
    item("index", "rectangle", x=400, backgroundColor="#b2f2bb"),
    item("index-label", "text", text="Índex", containerId="index", textAlign="center", verticalAlign="middle"),
    item(
        "feed",
        "arrow",
        x=165,
        y=40,
        points=[[0, 0], [230, 0]],
        startBinding={"elementId": "source"},
        endBinding={"elementId": "index"},
    ),
    item("feed-label", "text", text="feeds", containerId="feed"),
    item("gone", "ellipse", isDeleted=True),
)
