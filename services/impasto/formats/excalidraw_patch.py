"""Changing an Excalidraw document in place, and no more than it must be changed."""

import re
import zlib
from collections.abc import Container, Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec
from fractional_indexing import FIError, generate_n_keys_between

from impasto.canvas.values import Record, is_order, whole
from impasto.formats.excalidraw_file import ENDS

_SAME = 0.021
"""Our coordinates are rounded, so a smaller difference is no change."""
_PLACE = ("x", "y", "width", "height", "angle", "points")
_INDENT = re.compile(r"\s*\{\r?\n([ \t]+)")


class Patch:
    def __init__(self, document: Record) -> None:
        self.document = document
        self.elements: list[Record] = document["elements"]
        self.is_changed = False
        self._revised: dict[int, Record] = {}
        self._new: set[int] = set()
        self._deleted: set[str] = set()
        self._taken = {element["id"] for element in self.elements if isinstance(element.get("id"), str)}

    def create(self, wanted_id: str, fields: Record) -> Record:
        """It is in the document once it has been arranged. Deleted elements keep their ids too."""
        while wanted_id in self._taken:
            wanted_id += "_"
        self._taken.add(wanted_id)
        element = {"id": wanted_id, **fields}
        self._new.add(id(element))
        self.is_changed = True
        return element

    def set(self, element: Record, fields: Mapping[str, Any]) -> None:
        for name, value in fields.items():
            if element.get(name) != value:
                element[name], self.is_changed = value, True
                if id(element) not in self._new:
                    self._revised[id(element)] = element

    def follow(self, element: Record, before: Record, after: Record) -> None:
        """Change what differs between two of our renderings of it. The rest stays as its author left it."""
        changed = {name: value for name, value in after.items() if not _is_same(name, value, before.get(name))}
        if changed.keys() & {"width", "height", "points"}:
            place = {name: after[name] for name in (_PLACE if "points" in after else _PLACE[:4])}
            changed = {name: value for name, value in changed.items() if name not in place}
            changed |= {
                name: value for name, value in place.items() if not _is_same(name, value, _stored(element, name))
            }
        else:
            for axis in changed.keys() & {"x", "y"}:
                if not _is_same(axis, stored := _stored(element, axis), before[axis]):
                    changed[axis] = whole(round(stored + after[axis] - before[axis], 6))
        # These older or derived fields would overrule the change.
        if "roundness" in changed and "strokeSharpness" in element:
            changed["strokeSharpness"] = "round" if changed["roundness"] else "sharp"
        if "points" in changed:
            changed |= {name: None for name in ("fixedSegments", "lastCommittedPoint") if name in element}
        if changed.keys() & {"fontSize", "fontFamily"} and element.pop("font", None):
            changed |= {name: after[name] for name in ("fontSize", "fontFamily")}
        self.set(element, changed)

    def delete(self, element: Record) -> None:
        self.set(element, {"isDeleted": True})
        self._deleted.add(element.get("id", ""))

    def attach(self, target: Record, element: Record) -> None:
        """The other half of a binding. It follows from the element that is bound, so the version stays."""
        listed = target.get("boundElements") or [{"id": key, "type": "arrow"} for key in _old_bound(target)]
        if element["id"] not in map(id_of, listed):
            target["boundElements"], self.is_changed = [*listed, {"id": element["id"], "type": element["type"]}], True
        # Where an old file has this list, Excalidraw reads no other.
        is_old = isinstance(target.get("boundElementIds"), list)
        if is_old and element["type"] == "arrow" and element["id"] not in _old_bound(target):
            target["boundElementIds"] = [*_old_bound(target), element["id"]]

    def detach(self, target: Record, ids: Container[str | None]) -> None:
        for name in ("boundElements", "boundElementIds"):
            listed = target.get(name)
            if isinstance(listed, list) and len(kept := [e for e in listed if id_of(e) not in ids]) < len(listed):
                target[name], self.is_changed = kept, True

    def arrange(self, placed: Mapping[int | None, Sequence[Record]], last: Sequence[Record]) -> None:
        """Put elements behind others, which are named by `id()`, or first, for None, or last."""
        moved = {id(element) for elements in (*placed.values(), last) for element in elements}
        order = list(placed.get(None, ()))
        for element in self.elements:
            if id(element) not in moved:
                order += [element, *placed.get(id(element), ())]
        order += last
        self.is_changed |= list(map(id, order)) != list(map(id, self.elements))
        if any("index" in element for element in self.elements):
            self._index(order, moved)
        self.elements[:] = order

    def _index(self, order: list[Record], moved: Container[int]) -> None:
        """Excalidraw repairs an index that is missing, so one is only given where its neighbours allow."""
        runs = [(is_moved, list(run)) for is_moved, run in groupby(order, lambda element: id(element) in moved)]
        for number, (is_moved, run) in enumerate(runs):
            if not is_moved:
                continue
            low = _index_of(runs[number - 1][1][-1]) if number else None
            high = _index_of(runs[number + 1][1][0]) if number + 1 < len(runs) else None
            try:
                keys = generate_n_keys_between(low, high, len(run))
            except FIError:
                keys = [None] * len(run)
            for element, key in zip(run, keys, strict=True):
                self.set(element, {"index": key})

    def release_deleted(self) -> None:
        """Nothing that is left may point at what has been deleted."""
        live = [element for element in self.elements if not element.get("isDeleted")] if self._deleted else []
        gone = self._deleted - {id_of(element) for element in live}
        for element in live:
            self.detach(element, gone)
            self.set(element, {name: None for name in ENDS.values() if bound_id(element, name) in gone})
            self.set(element, {name: None for name in ("frameId", "containerId") if id_of(element.get(name)) in gone})

    def forget_deleted(self) -> None:
        """With the images that nothing shows."""
        live = [element for element in self.elements if not element.get("isDeleted")]
        files = self.document.get("files") or {}
        unused = files.keys() - {id_of(element.get("fileId")) for element in live}
        self.is_changed |= bool(unused) or len(live) < len(self.elements)
        self.elements[:] = live
        for key in unused:
            del files[key]

    def text(self, original: str) -> bytes:
        """Laid out like the original, so that a diff of the two shows only what changed."""
        original = original.removeprefix("\ufeff")
        if original and not self.is_changed:
            return original.encode()
        for element in self._revised.values():
            # Excalidraw merges by these. They come from the content, so that equal canvases give equal files.
            version = element.get("version")
            element["version"] = int(version) + 1 if isinstance(version, int | float) else 2
            element["versionNonce"] = zlib.crc32(msgspec.json.encode(element)) >> 1
        content = msgspec.json.encode(self.document)
        if indent := _INDENT.match(original or "{\n  "):
            content = msgspec.json.format(content, indent=len(indent[1]))
            if "\t" in indent[1]:
                content = re.sub(rb"(?m)^ +", lambda spaces: b"\t" * len(spaces[0]), content)
        content += b"\n" * original.endswith("\n")
        return content.replace(b"\n", b"\r\n") if "\r\n" in original else content


def bound_id(element: Record, name: str) -> str | None:
    binding = element.get(name)
    return id_of(binding.get("elementId")) if isinstance(binding, dict) else None


def listed_ids(element: Record) -> list[str]:
    """The arrows and the label that an element says are bound to it."""
    listed = element.get("boundElements")
    entries = [*(listed if isinstance(listed, list) else ()), *_old_bound(element)]
    return [key for key in dict.fromkeys(map(id_of, entries)) if key]


def id_of(entry: Any) -> str | None:
    key = entry.get("id") if isinstance(entry, dict) else entry
    return key if isinstance(key, str) else None


def _old_bound(element: Record) -> list[Any]:
    return listed if isinstance(listed := element.get("boundElementIds"), list) else []


def _index_of(element: Record) -> str | None:
    index = element.get("index")
    return index if isinstance(index, str) and index.isalnum() and index.isascii() and is_order(index) else None


def _stored(element: Record, name: str) -> Any:
    return element.get(name) or (None if name == "points" else 0)


def _is_same(name: str, first: Any, second: Any) -> bool:
    if name not in _PLACE or first is None or second is None:
        return bool(first == second)
    if name == "points":
        pairs = zip(first, second, strict=False)
        return len(first) == len(second) and all(abs(a[0] - b[0]) <= _SAME >= abs(a[1] - b[1]) for a, b in pairs)
    return bool(abs(first - second) <= (1e-4 if name == "angle" else _SAME))
