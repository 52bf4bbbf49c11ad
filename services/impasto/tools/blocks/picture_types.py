"""The types of block that show a file: an image, and a window or a phone round one."""

from impasto.canvas.refusal import invalid
from impasto.tools.blocks.block_type import SIDES, BlockType, Change, Property
from impasto.tools.call import Call
from impasto.tools.images import StoredImage, take_image

_SRC = Property("src", "string", "", "An https: or data: URL, or the src of an upload.")
_NO_PICTURE = (
    "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'><path d='M0 0H100V100H0Z' "
    "fill='%23d5d9e0'/><path d='M26 68L43 44L55 60L62 52L74 68ZM64 32a6 6 0 1 0 .1 0' fill='%23959cab'/></svg>"
)


async def _take_src(call: Call, change: Change) -> StoredImage | None:
    if not change.fields.get("src"):
        return None
    image = await take_image(call, change.fields["src"])
    sent = getattr(call.arguments, "properties", {})
    if sent.get("src", "").startswith("data:"):
        sent["src"] = image.src  # So that the log holds no copy of the file.
    change.fields["src"] = image.src
    return image


class ImageBlock(BlockType):
    type, kind, label = "image", "image", "Image"
    description = "A picture. A side that is left out keeps its proportions."
    default_size, min_size, max_size = (100, 100), (20, 20), (8000, 8000)
    properties = {
        "src": _SRC,
        "fit": Property("fit", "enum", "cover", choices=("fill", "cover", "contain")),
        "focalX": Property("focalX", "number", 50, "The point that stays in view, in percent.", (0, 100), per=100),
        "focalY": Property("focalY", "number", 50, range=(0, 100), per=100),
        "zoom": Property("zoom", "number", 100, range=(100, 400), per=100),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        fields = change.fields
        if change.before and fields.get("src") == "":
            raise invalid("INVALID_PROPERTY", "An image's src cannot be emptied.", "delete_blocks removes the block.")
        if not (change.before or fields.get("src")):
            fields["src"] = _NO_PICTURE
            change.hints.append("It shows a placeholder until it has a src.")
        if (image := await _take_src(call, change)) is None:
            return
        if change.before is None:
            sizes = image.sized({side: fields[side] for side in SIDES if side in fields})
            fields |= {side: change.clamp(side, length, 20, 8000) for side, length in sizes.items()}
        elif image.src != change.before["src"]:
            fields["crop"] = [0, 0, 1, 1]  # A person's crop was of the other file.


class WindowBlock(BlockType):
    type, kind, label = "window", "window", "Window"
    description = "A desktop or browser window round a screenshot."
    default_size, min_size, max_size = (400, 200), (400, 200), (3000, 2000)
    properties = {
        "title": Property("text", "string", ""),
        "url": Property("url", "string", "", "Shown in a browser's address bar."),
        "src": _SRC,
        "windowStyle": Property(
            "windowStyle", "enum", "mac", choices={"mac": "mac", "window": "windows", "windows": "windows"}
        ),
        "windowType": Property("windowType", "enum", "normal", choices=("normal", "browser")),
        "color": Property("fill", "color", "#ffffff"),
        "borderRadius": Property("radius", "number", 12, range=(0, 200)),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        await _take_src(call, change)
        if change.before is None and change.properties.get("url") and "windowType" not in change.properties:
            change.fields["windowType"] = "browser"


class PhoneBlock(BlockType):
    type, kind, label = "phone_mockup", "phone", "Phone"
    description = "A phone round a screenshot. A side that is left out keeps its proportions."
    default_size, min_size, max_size = (320, 620), (318, 618), (1000, 2000)
    properties = {
        "src": _SRC,
        "device_model": Property(
            "camera",
            "enum",
            "adaptive",
            choices={"adaptive": "hole", "iPhone X": "wideNotch", "iPhone 14": "notch", "iPhone 14 Pro": "island"},
        ),
        "color": Property("stroke", "color", "#3a3d45", "Of its frame."),
        "screenColor": Property("fill", "color", "#f3f4f6"),
    }

    async def prepare(self, call: Call, change: Change) -> None:
        await _take_src(call, change)
        self.keep_proportions(change)
