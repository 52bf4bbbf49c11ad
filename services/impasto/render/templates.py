"""A canvas with its variables filled in."""

import time
from collections.abc import Mapping

from impasto.canvas.draft import Draft
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS, VARIABLES
from impasto.canvas.state import Canvas
from impasto.canvas.variables import values_of, with_values
from impasto.render.typesetting import typeset


def as_shown(scene: Scene) -> Scene:
    """It has no variables left, so filling it in again changes nothing. Today is the server's."""
    if not scene.records.get(VARIABLES):
        return scene
    values = values_of(scene.records[VARIABLES], time.localtime()[:3])
    elements = {key: with_values(element, values) for key, element in scene.records[ELEMENTS].items()}
    return scene.replacing({ELEMENTS: elements, VARIABLES: {}})


def with_row(scene: Scene, row: Mapping[str, str]) -> Scene:
    """As it would be with other values: texts take their new sizes, and arrows follow."""
    draft = Draft(Canvas(scene.revision, records := scene.copied()), typeset)
    for name, value in row.items():
        stored = draft.get(VARIABLES, name)
        if stored is None:
            draft.create(VARIABLES, name, {"value": value})
        else:
            revived = {"removed": False, "kind": "text"} if stored.get("removed") else {}
            draft.write(VARIABLES, name, {"value": value} | revived)
    draft.finish()
    return scene.replacing({root: held | draft.edited[root] for root, held in records.items()})
