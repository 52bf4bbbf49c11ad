"""A scene as the canvas will hold it, while an edit is being planned."""

from collections.abc import Collection, Iterator

from impasto.canvas.geometry import Box, bounds
from impasto.canvas.lookup import near_matches
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record
from impasto.formats.excalidraw_file import ENDS, Drawing
from impasto.formats.excalidraw_import import Importer, placed
from impasto.formats.excalidraw_origin import Wishes
from impasto.formats.excalidraw_paths import bound_route

_STROKES = ("arrow", "line", "freehand")


class Model:
    """Callers name elements by the file's ids. The canvas knows them by keys, which are nearly always the same."""

    def __init__(self, drawing: Drawing) -> None:
        imported = Importer(drawing).run()
        self.items = drawing.items
        self.containers = imported.ids
        """For each bound label, what it labels."""
        self.warnings = imported.warnings
        self.original = {each["id"]: each for each in imported.operations}
        self.elements = dict(self.original)
        """The live ones, frames too, as the operations that would add them."""
        self._keys = {source["id"]: key for key, source in drawing.sources.items()}
        self._ids = {key: file_id for file_id, key in self._keys.items()}
        self._taken = {element["id"] for element in drawing.document["elements"]}
        self._types = {key: item.type for key, item in drawing.items.items()}
        self._new_ids: dict[tuple[str, str], str] = {}
        self._relaid: dict[str, None] = {}
        self.gaps: dict[str, float] = {}

    def target(self, file_id: str, types: Collection[str] | None = None, doing: str = "") -> str:
        key = self._keys.get(file_id, "")
        if key not in self._types or (key in self.original and key not in self.elements):
            near = [] if file_id in self._taken else near_matches(file_id, list(self._keys))
            hint = f"Did you mean {', '.join(map(quoted, near))}?" if near else "inspect_scene gives the ids."
            state = "is deleted" if file_id in self._taken else "is not in the scene"
            raise invalid("UNKNOWN_TARGET", f"The element {quoted(file_id)} {state}.", hint)
        if types is not None and (self._types[key] not in types or key in self.containers):
            what = "a bound label" if key in self.containers else f"of type {quoted(self._types[key])}"
            raise invalid("UNSUPPORTED_TARGET", f"{quoted(file_id)} is {what}.", f"{doing} takes: {', '.join(types)}.")
        return key

    def name(self, key: str) -> str:
        return quoted(self._ids[key])

    def type_of(self, key: str) -> str:
        return self._types[key]

    def claim(self, file_id: str, key: str, part: str) -> None:
        if file_id in self._taken:
            reason = f"The id {quoted(file_id)} is taken, by an element that may be deleted or new."
            raise invalid("ID_CONFLICT", reason, "Choose another id.")
        self._taken.add(file_id)
        self._new_ids[key, part] = file_id

    def add(self, file_id: str, item_type: str, fields: Record) -> str:
        key = file_id if len(file_id) <= 128 and file_id.isprintable() else f"added-{len(self._types)}"
        while key in self._types:
            key = f"{key[:100]}-{len(self._types)}"
        self.claim(file_id, key, "")
        self._keys[file_id], self._ids[key], self._types[key] = key, file_id, item_type
        self.elements[key] = {"op": "add", "id": key, **fields}
        return key

    def change(self, key: str, **fields: object) -> None:
        self.elements[key] = self.elements[key] | fields

    def relay(self, key: str, **fields: object) -> None:
        """Change an arrow, and have it keep exactly the points that it is given."""
        self.change(key, **fields)
        self._relaid[key] = None

    def arrows_at(self, key: str) -> list[str]:
        return [arrow for arrow, fields in self.elements.items() if key in (fields.get("from"), fields.get("to"))]

    def arrows(self) -> Iterator[tuple[str, Record]]:
        return (pair for pair in self.elements.items() if pair[1].get("kind") == "arrow")

    def solids(self) -> Iterator[tuple[str, Box]]:
        """What takes up room: all but lines, arrows and pen strokes."""
        return ((key, bounds(fields)) for key, fields in self.elements.items() if fields.get("kind") not in _STROKES)

    def operations(self) -> list[Record]:
        for key in self._relaid:
            if (arrow := self.elements.get(key)) is not None:
                targets = {end: placed(self.elements[arrow[end]]) for end in ENDS if arrow.get(end)}
                anchors = {end: arrow[f"{end}Anchor"] for end in targets}
                self.change(key, **bound_route(arrow["points"], arrow["path"], targets, anchors))
        operations = [
            {"op": "remove_board" if fields["op"] == "add_board" else "remove", "id": key}
            for key, fields in self.original.items()
            if key not in self.elements
        ]
        for key, fields in self.elements.items():
            if key not in self.original:
                operations.append(fields)
            elif changed := {name: value for name, value in fields.items() if value != self.original[key].get(name)}:
                # With no waypoints, the engine would work them out from the points.
                given = {"waypoints": fields["waypoints"]} if key in self._relaid else {}
                if fields.get("overflow") and "text" in changed:
                    given["overflow"] = True  # New words alone would let the shape grow again.
                operations.append({"op": "update", "id": key, **changed, **given})
        return operations

    def wishes(self) -> Wishes:
        return Wishes(self._new_ids, self.gaps)
