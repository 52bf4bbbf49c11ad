"""Whether an edited file differs from its original only as the request allows.

This looks at the two files and the request alone. It trusts nothing that made the edit, and needs no server.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from impasto.canvas.refusal import Refusal, failed, quoted
from impasto.canvas.values import Record, is_clear
from impasto.formats.excalidraw_file import ENDS
from impasto.formats.excalidraw_patch import bound_id, id_of, listed_ids
from impasto.formats.scoped.request import AddNode, Connect, Disconnect, Move, Operation, Remove, SetLabel, SetStyle

_BOX = {"x", "y", "width", "height"}
_BINDINGS = set(ENDS.values())
_ROUTE = _BOX | _BINDINGS | {"points", "angle", "fixedSegments", "lastCommittedPoint", "frameId"}
_VERSION = {"version", "versionNonce"}
_LISTS = {"boundElements", "boundElementIds"}
_TOLD = ("type", "x", "y", "width", "height", "text", "containerId", *ENDS.values())
"""What a receipt says of a new element."""
_HINT = "Nothing was published. Leave that element out of the edit, or save the file again from Excalidraw."

Elements = dict[str, Record]


def audit(original: bytes, edited: bytes, operations: Sequence[Operation]) -> list[Record]:
    """Gives the changes, as a receipt lists them."""
    first, second = (msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf")) for content in (original, edited))
    before, after = ({element["id"]: element for element in each["elements"]} for each in (first, second))
    if len(after) < len(second["elements"]):
        raise failed("DUPLICATE_ID", "The edited file has an id twice.", _HINT)
    if first | {"elements": None} != second | {"elements": None}:
        raise _protected("something other than the elements")
    scope = _Scope(before, operations)
    if list(after)[: len(before)] != list(before) or after.keys() - before.keys() != scope.created:
        raise _protected("which elements there are, or their order")
    changes = []
    for key, element in after.items():
        if key not in before:
            told = {name: {"before": None, "after": element[name]} for name in _TOLD if element.get(name) is not None}
            changes.append({"id": key, "created": True, "properties": told})
        elif element != (old := before[key]):
            names = [name for name in old | element if old.get(name, ...) != element.get(name, ...)]
            scope.check(key, names, old, element)
            changes.append(
                {"id": key, "properties": {n: {"before": old.get(n), "after": element.get(n)} for n in names}}
            )
    for (key, name), asked in scope.values.items():
        if not after[key].get("isDeleted") and not _agrees(after[key], name, asked):
            raise failed("PROTECTED_CHANGE", f"{quoted(name)} of {quoted(key)} is not what was asked for.", _HINT)
    if fresh := sorted(set(_faults(after)) - set(_faults(before))):
        raise failed("INVALID_BINDING", f"The edit would leave {quoted(fresh[0][0])} {fresh[0][1]}.", _HINT)
    return changes


def _agrees(element: Record, name: str, asked: Any) -> bool:
    if name in ("x", "y"):  # Old files have negative sizes.
        edge = (element.get(name) or 0) + min(0, element.get("width" if name == "x" else "height") or 0)
        return bool(abs(edge - asked) < 0.05)
    if name == "originalText":
        return bool((element.get(name) or element.get("text", "")).split() == asked.split())
    found = element.get(name) or "transparent"
    return bool(found == asked or (is_clear(found) and is_clear(asked)))


def _protected(what: str) -> Refusal:
    return failed("PROTECTED_CHANGE", f"The edit would change {what}, which the request does not allow.", _HINT)


class _Scope:
    """The fields that the operations may write."""

    def __init__(self, elements: Elements, operations: Sequence[Operation]) -> None:
        self.created: set[str] = set()
        self.values: dict[tuple[str, str], Any] = {}
        """What the request says in so many words."""
        self._fields: dict[str, set[str]] = defaultdict(set)
        self._rebound: set[str] = set()
        """The ids that may come and go in lists of bound elements."""
        self._labels: dict[str | None, set[str]] = defaultdict(set)
        self._arrows: dict[str | None, set[str]] = defaultdict(set)
        self._members: dict[str | None, set[str]] = defaultdict(set)
        for key, element in elements.items():
            texts = (bound for bound in listed_ids(element) if _is_text(elements.get(bound, {})))
            self._labels[key].update(texts)
            if not element.get("isDeleted"):
                self._labels[id_of(element.get("containerId"))].add(key)
            self._members[id_of(element.get("frameId"))].add(key)
            for name in _BINDINGS:
                self._arrows[bound_id(element, name)].add(key)
        for operation in operations:
            self._allow(operation)
        self._rebound |= self.created

    def _allow(self, operation: Operation) -> None:
        fields = self._fields
        match operation:
            case AddNode():
                self.created |= {operation.id, operation.label.id} if operation.label else {operation.id}
            case Connect():
                self.created.add(operation.id)
            case SetStyle():
                colors = {name: color for name, color in msgspec.to_builtins(operation.style).items() if color}
                fields[operation.target_id].update(colors)
                self.values |= {(operation.target_id, name): color for name, color in colors.items()}
            case SetLabel():
                labels = self._labels[operation.target_id] or {operation.target_id}
                if len(labels) == 1:
                    self.values[min(labels), "originalText"] = operation.text
                for key in labels:
                    fields[key] |= _BOX | {"text", "originalText"}
            case Move():
                self.values |= {(operation.target_id, "x"): operation.x, (operation.target_id, "y"): operation.y}
                arrows = self._attached(operation.target_id)
                for key in (operation.target_id, *arrows):
                    for moved in (key, *self._labels[key]):
                        fields[moved] |= _ROUTE if moved in arrows else {"x", "y", "frameId"}
            case Disconnect():
                fields[operation.target_id] |= _BINDINGS if operation.end == "both" else {f"{operation.end}Binding"}
                self._rebound.add(operation.target_id)
            case Remove():
                arrows = self._attached(operation.target_id) if operation.connections == "remove" else set()
                for key in (operation.target_id, *arrows):
                    for gone in (key, *self._labels[key]):
                        self._allow_deletion(gone)

    def _attached(self, key: str) -> set[str]:
        return {arrow for end in (key, *self._labels[key]) for arrow in self._arrows[end]}

    def _allow_deletion(self, key: str) -> None:
        self._fields[key].add("isDeleted")
        self._rebound |= {key, *self._arrows[key]}
        for others, names in ((self._arrows, _BINDINGS), (self._members, {"frameId"}), (self._labels, {"containerId"})):
            for other in others[key]:
                self._fields[other] |= names

    def check(self, key: str, names: Sequence[str], before: Record, after: Record) -> None:
        allowed = self._fields[key] and self._fields[key] | _VERSION
        for name in names:
            if name not in allowed and not (name in _LISTS and self._others(before) == self._others(after)):
                raise _protected(f"{quoted(name)} of {quoted(key)}")

    def _others(self, element: Record) -> list[str]:
        return [key for key in listed_ids(element) if key not in self._rebound]


def _is_text(element: Record) -> bool:
    return element.get("type") == "text" and not element.get("isDeleted")


def _faults(elements: Elements) -> Iterator[tuple[str, str]]:
    live = {key: element for key, element in elements.items() if not element.get("isDeleted")}
    lists = {key: set(listed_ids(element)) for key, element in live.items()}
    for key, element in live.items():
        targets = [*(bound_id(element, name) for name in ENDS.values()), id_of(element.get("containerId"))]
        for target in filter(None, targets):
            if target not in live:
                yield key, f"bound to {quoted(target)}, which is gone"
            elif key not in lists[target]:
                yield key, f"bound to {quoted(target)}, which does not list it"
        yield from ((key, f"listing {quoted(bound)}, which is gone") for bound in lists[key] if bound not in live)
