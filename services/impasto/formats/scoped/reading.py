"""Opening a scene, and listing what is in it."""

from collections import Counter

from impasto.canvas.limits import MAX_FILE_BYTES
from impasto.canvas.reading import size_of
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import Record
from impasto.formats.excalidraw_file import Drawing, parse
from impasto.formats.scoped.request import CAPABILITIES, sha256

_PLACE = ("x", "y", "width", "height", "angle")
_LINKS = ("frameId", "containerId", "boundElements", "startBinding", "endBinding")
_LONGEST_LABEL, _MOST_ASSETS = 2_000, 50
_RESAVE = "Open it in Excalidraw and save it again, which gives each element an id of its own."


def opened(content: str) -> Drawing:
    """A dangling binding is left as it is. What would make an id or a picture untrue is refused."""
    check_size(len(content.encode()), "The scene")
    try:
        drawing = parse(content)
    except Refusal as refusal:
        raise invalid("INVALID_SCENE", refusal.reason, "Name an .excalidraw file as Excalidraw saves it.") from None
    if drawing.document.get("type") != "excalidraw":
        raise invalid("INVALID_SCENE", 'A scene has the type "excalidraw".', "Name an .excalidraw file.")
    ids = [element.get("id") for element in drawing.document["elements"]]
    if lacking := [index for index, key in enumerate(ids) if not (key and isinstance(key, str))]:
        raise invalid("INVALID_SCENE", f"elements[{lacking[0]}] has no id.", _RESAVE)
    if len(set(ids)) < len(ids):
        raise invalid("DUPLICATE_ID", f"Two elements have the id {quoted(Counter(ids).most_common(1)[0][0])}.", _RESAVE)
    for item in drawing.items.values():
        if item.type == "image" and item.file_id and item.file_id not in drawing.files:
            reason = f"The image {quoted(item.id)} needs the file {quoted(item.file_id)}, which the scene lacks."
            raise invalid("MISSING_ASSET", reason, "Save it from Excalidraw with its images, or delete that image.")
    return drawing


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise invalid("FILE_TOO_LARGE", f"{name} is over the limit of 32 MiB.", "Split it, or shrink its images.")


def inspect(content: str, offset: int = 0, budget: int | None = None) -> Record:
    """`budget` is the most characters for the elements. A container's label is the text that is bound to it."""
    drawing = opened(content)
    labels = {drawing.sources[key]["id"]: label.original_text or label.text for key, label in drawing.labels().items()}
    elements, listed, size = drawing.document["elements"], [], 0
    for element in elements[offset:]:
        label = labels.get(element["id"]) or element.get("originalText") or element.get("text") or element.get("name")
        listed.append(
            {"id": element["id"], "type": element.get("type"), "isDeleted": bool(element.get("isDeleted"))}
            | {"label": label[: budget and _LONGEST_LABEL] if isinstance(label, str) else None}
            | {name: element.get(name, 0) for name in _PLACE}
            | {"groupIds": element.get("groupIds") or [], **{name: element.get(name) for name in _LINKS}}
        )
        if budget is not None and (size := size + size_of(listed[-1]) + 1) > budget and len(listed) > 1:
            listed.pop()
            break
    reached = offset + len(listed)
    return {
        "baseHash": sha256(content.encode()),
        "capabilities": CAPABILITIES,
        "assetIds": list(drawing.files)[: budget and _MOST_ASSETS],
        "total": len(elements),
        "elements": listed,
    } | ({"nextCursor": str(reached)} if reached < len(elements) else {})
