"""A page as an .excalidraw file. This runs in a worker process.

An imported page is its original file, patched with what differs from the canvas that the import made. Any other page
patches an empty file.
"""

import base64
import math
from collections import defaultdict
from collections.abc import Mapping

from impasto.canvas.geometry import bounds, box_of, route_of
from impasto.canvas.kinds import filled
from impasto.canvas.scene import Scene, in_order
from impasto.canvas.schema import BOARDS, ELEMENTS, PAGES
from impasto.canvas.values import Record
from impasto.formats.excalidraw_file import BINDABLE, ENDS, parse
from impasto.formats.excalidraw_items import LABEL, binding_to, color_of, frame_of, items_of
from impasto.formats.excalidraw_origin import Origin, Wishes
from impasto.formats.excalidraw_patch import Patch, bound_id

_EMPTY = '{"type": "excalidraw", "version": 2, "source": "impasto", "elements": [], "appState": {}, "files": {}}'


def export(
    scene: Scene,
    page: str,
    images: Mapping[str, tuple[bytes, str]],
    origin: Origin | None = None,
    wishes: Wishes | None = None,
) -> bytes:
    origin = origin if origin is not None and page in origin.records[PAGES] else None
    return _Exporter(scene, page, images, origin, wishes or Wishes()).run()


class _Exporter:
    def __init__(
        self, scene: Scene, page: str, images: Mapping[str, tuple[bytes, str]], origin: Origin | None, wishes: Wishes
    ) -> None:
        self._scene, self._origin, self._wishes, self._images = scene, origin, wishes, dict(images)
        drawing = parse(origin.content if origin else _EMPTY)
        self._patch, self._sources = Patch(drawing.document), drawing.sources
        self._was = origin.records[ELEMENTS] if origin else {}
        self._old_boards = origin.records[BOARDS] if origin else {}
        shown = (pair for pair in scene.live(ELEMENTS) if pair[0] in self._was or not pair[1].get("hidden"))
        self._now = dict(in_order(pair for pair in shown if pair[1]["page"] == page))
        self._boards = dict(scene.boards(page))
        self._frames = {key: drawing.sources[key] for key in self._old_boards}
        self._parts: dict[str, dict[str, Record]] = defaultdict(dict)
        """For each element, the file's objects that show it."""
        for key in self._was:
            self._parts[key][""] = drawing.sources[key]
        for label, key in origin.ids.items() if origin else ():
            self._parts[key][LABEL] = drawing.sources[label]
        self._added: dict[str, list[Record]] = defaultdict(list)

    def run(self) -> bytes:
        changed = [key for key, element in self._now.items() if element != self._was.get(key)]
        for key in self._was.keys() - self._now.keys():
            for part in self._parts[key].values():
                self._patch.delete(part)
        for key in changed:
            self._write(key)
        for key in changed:
            if self._now[key]["kind"] == "arrow":
                self._bind(key)
        new_frames = self._write_frames()
        for key in changed if self._boards == self._old_boards else self._now:
            self._enframe(key)
        self._arrange(new_frames)
        self._patch.release_deleted()
        self._write_background()
        if self._origin is not None and not self._origin.keeps_deleted:
            self._patch.forget_deleted()
        return self._patch.text(self._origin.content if self._origin else "")

    def _write(self, key: str) -> None:
        patch, parts = self._patch, self._parts[key]
        before = items_of(key, self._was[key], self._images) if key in self._was else {}
        after = items_of(key, self._now[key], self._images)
        for name in (before.keys() - after.keys()) & parts.keys():
            patch.delete(parts.pop(name))
        for name, item in after.items():
            if name in parts:
                # A label that was empty in the file has no rendering of ours to differ from.
                blank = item | dict.fromkeys(("text", "originalText", "width", "height"))
                patch.follow(parts[name], before.get(name, blank), item)
            elif name not in before:
                parts[name] = patch.create(self._wishes.ids.get((key, name), f"{key}:{name}" if name else key), item)
                self._added[key].append(parts[name])
                if name.endswith(LABEL):
                    container = parts[name.removesuffix(LABEL).removesuffix(":")]
                    parts[name]["containerId"] = self._id_of(key, container)
                    patch.attach(container, parts[name])
            if item["type"] == "image" and item["fileId"] != before.get(name, {}).get("fileId"):
                self._attach_file(item["fileId"])
        self._parts[key] = {name: parts[name] for name in after if name in parts} | parts

    def _id_of(self, key: str, part: Record) -> str:
        """An element whose id was missing or repeated needs its own before anything can point at it."""
        is_usable = part.get("id") and self._sources.get(part["id"], part) is part
        if not is_usable and key in self._was and part is self._parts[key][""]:
            self._patch.set(part, {"id": key})
        return str(part["id"])

    def _attach_file(self, src: str) -> None:
        if src in self._images:
            content, kind = self._images[src]
            files = self._patch.document["files"] = self._patch.document.get("files") or {}
            url = f"data:{kind};base64,{base64.b64encode(content).decode()}"
            files.setdefault(src, {"mimeType": kind, "id": src, "dataURL": url, "created": 0})

    def _bind(self, key: str) -> None:
        patch, arrow = self._patch, self._parts[key][""]
        now, was = filled(self._now[key]), filled(self._was[key]) if key in self._was else None
        for index, (end, name) in enumerate(ENDS.items()):
            if was is not None and all(now[field] == was[field] for field in (end, f"{end}Anchor", "path")):
                # Only a binding that we do not follow, such as one to a frame, can have been left behind.
                has_moved = math.dist(route_of(now)[-index], route_of(was)[-index]) > 1
                if not (has_moved and not now[end]) and not (has_moved and arrow.get("elbowed")):
                    continue
            target = self._parts[now[end]][""] if now[end] in self._now else None
            if target is None or target["type"] not in BINDABLE:
                patch.set(arrow, {name: None})
                continue
            binding = {"elementId": self._id_of(now[end], target), **binding_to(self._now[now[end]], arrow, end)}
            patch.set(arrow, {name: binding | ({"gap": self._wishes.gaps[key]} if key in self._wishes.gaps else {})})
            self._id_of(key, arrow)
            patch.attach(target, arrow)
        kept = {bound_id(arrow, name) for name in ENDS.values()}
        for former in filter(None, (was[end] for end in ENDS)) if was else ():
            if (target := self._parts[former][""]).get("id") not in kept and former in self._now:
                patch.detach(target, {arrow.get("id", "")})

    def _write_frames(self) -> list[Record]:
        for key in self._old_boards.keys() - self._boards.keys():
            self._patch.delete(self._frames.pop(key))
        for key, board in self._boards.items():
            if key not in self._old_boards:
                self._frames[key] = self._patch.create(f"{key}:board", frame_of(key, board))
            else:
                self._patch.follow(self._frames[key], frame_of(key, self._old_boards[key]), frame_of(key, board))
        return [frame for key, frame in self._frames.items() if key not in self._old_boards]

    def _enframe(self, key: str) -> None:
        """Excalidraw shows only what is inside an element's frame, so one that has left it must be let go."""
        if not self._frames:
            return
        box, parts = bounds(self._now[key]), self._parts[key]
        boxes = {frame.get("id"): box_of(self._boards[board]) for board, frame in self._frames.items()}
        present = next((frame for frame in boxes if frame == parts[""].get("frameId")), None)
        has_moved = key not in self._was or box != bounds(self._was[key])
        if present is not None and boxes[present].touches(box):
            frame = present
        elif present is not None or has_moved:
            frame = next((frame for frame, around in boxes.items() if around.encloses(box)), None)
        else:
            return
        for part in parts.values() if frame != present else self._added[key]:
            self._patch.set(part, {"frameId": frame})

    def _arrange(self, new_frames: list[Record]) -> None:
        """What kept its place among our elements keeps it in the file. The rest go behind what they follow here."""
        placed: dict[int | None, list[Record]] = defaultdict(list)
        waiting: list[Record] = []
        places = {id(element): place for place, element in enumerate(self._patch.elements)}
        previous = None
        for key, element in self._now.items():
            parts = list(self._parts[key].values())
            # A new part such as a polygon's outline belongs behind the old ones, so they all move.
            is_rebuilt = any(part["type"] != "text" for part in self._added[key])
            if key not in self._was or element["z"] != self._was[key]["z"] or is_rebuilt:
                waiting += parts
                continue
            placed[previous] += waiting
            place = places[id(self._parts[key][""])]
            # A label that follows its container stays next to it.
            is_labelled = places.get(id(self._parts[key].get(LABEL))) == place + 1
            previous, waiting = id(self._patch.elements[place + is_labelled]), []
            placed[previous] += self._added[key]
        self._patch.arrange(placed, [*waiting, *new_frames])

    def _write_background(self) -> None:
        background = self._scene.settings["background"]
        if self._origin is None or background != Scene(0, self._origin.records).settings["background"]:
            document = self._patch.document
            document["appState"] = (document.get("appState") or {}) | {"viewBackgroundColor": color_of(background)}
            self._patch.is_changed = True
