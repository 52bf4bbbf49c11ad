"""A brand kit, its logos, and the .kbrand file. What reads a file or a logo runs in a worker process."""

import re
from typing import Annotated, Any, Literal, get_args
from xml.etree import ElementTree

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.values import is_color
from impasto.formats.fences import unfenced
from impasto.formats.images import ImageFile, content_of, read_image
from impasto.render.font_catalogue import family_named
from impasto.render.svg_root import NAMESPACE

MAX_COLORS, MAX_LOGOS, MAX_LOGO_BYTES, MAX_NOTES = 24, 8, 2 * 2**20, 4_000
MAX_KIT_BYTES = 24 * 2**20

Variant = Literal["primary", "light", "dark", "mark"]
Role = Literal["heading", "body", "code"]
KitName = Annotated[str, Meta(max_length=80)]
LogoName = Annotated[str, Meta(min_length=1, max_length=60)]
Notes = Annotated[str, Meta(max_length=MAX_NOTES, description="Guidelines, in words.")]

_XLINK = "http://www.w3.org/1999/xlink"
_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


class BrandColor(Struct):
    value: Annotated[str, Meta(max_length=64)]
    name: Annotated[str, Meta(max_length=40)] = ""


class BrandFont(Struct):
    family: Annotated[str, Meta(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]*$(?!\n)")]
    source: Literal["google", "system"] = "google"


class Logo(Struct):
    id: str
    name: str
    variant: Variant
    src: str
    """The hash of its blob or, in a file, a data: URL."""
    width: float
    height: float


class Kit(Struct):
    name: str = ""
    colors: list[BrandColor] = []
    fonts: dict[Role, BrandFont] = {}
    logos: list[Logo] = []
    notes: str = ""


def checked_color(color: BrandColor) -> BrandColor:
    value = color.value.strip().lower()
    value = f"#{value}" if re.fullmatch("[0-9a-f]{6}", value) else value
    if not is_color(value):
        raise invalid("INVALID_ARGUMENTS", f"{quoted(color.value)} is not a colour.", "Use #rrggbb.")
    return BrandColor(value, color.name.strip())


def free_id(logos: list[Logo]) -> str:
    return min({f"logo-{number}" for number in range(1, MAX_LOGOS + 2)} - {logo.id for logo in logos})


def read_logo(source: str | bytes) -> ImageFile:
    """From a file's bytes, a data: URL or SVG markup. An SVG loses its scripts and whatever leads out of it."""
    if len(source) > 3 * MAX_LOGO_BYTES:
        raise _too_large()
    if isinstance(source, str):
        source = content_of(source.strip()) if source.lstrip().startswith("data:") else source.encode()
    if len(source) > MAX_LOGO_BYTES:
        raise _too_large()
    # Markup that was written for a web page needs no namespace.
    if source.lstrip().startswith(b"<") and not re.search(rb"""["']http://www\.w3\.org/2000/svg""", source):
        source = source.replace(b"<svg", f'<svg xmlns="{NAMESPACE}"'.encode(), 1)
    image = read_image(source)
    return image._replace(content=_cleaned(image.content)) if image.media_type == "image/svg+xml" else image


def _cleaned(svg: bytes) -> bytes:
    from py_svg_hush import filter_svg

    ElementTree.register_namespace("", NAMESPACE)
    ElementTree.register_namespace("xlink", _XLINK)
    try:
        plain = ElementTree.tostring(ElementTree.fromstring(svg.strip()))
        root = ElementTree.fromstring(filter_svg(plain, {"image": ["png", "jpeg", "gif", "webp"]}))
        for node in root.iter():
            # The library turns a link to another host into a path on this one.
            for name in [name for name in node.attrib if name.endswith("href")]:
                if not node.attrib[name].startswith(("#", "data:")):
                    del node.attrib[name]
        cleaned: bytes = ElementTree.tostring(root)
    except (ValueError, ElementTree.ParseError, RecursionError) as error:
        raise invalid("INVALID_IMAGE", f"The SVG cannot be cleaned: {str(error)[:200]}.", "Use a PNG.") from None
    if len(cleaned) > 2 * MAX_LOGO_BYTES:
        raise _too_large()
    return cleaned


def _too_large() -> Refusal:
    return invalid("TOO_LARGE", "A logo can be at most 2 MiB.", "Scale it down, or use an SVG.")


def read_kit(content: bytes) -> tuple[Kit, list[ImageFile], list[str]]:
    """With an image for each logo, and a warning for each entry that had to be left out."""
    try:
        given = msgspec.json.decode(unfenced(content.decode("utf-8-sig")), type=dict[str, Any])
    except UnicodeDecodeError:
        raise invalid("INVALID_FILE", "The file is not text in UTF-8.", "Save it as UTF-8.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        reason = f"The file is no JSON object: {str(error)[:200]}."
        raise invalid("INVALID_FILE", reason, "A .kbrand file is one JSON object.") from None
    given = _lowered(given)
    kit, images = Kit(), []
    warnings = [f"{quoted(key)} is no part of a brand kit." for key in given if key not in Kit.__struct_fields__][:5]

    def part(value: Any, shape: Any, where: str) -> Any:
        try:
            found = None if value is None else msgspec.convert(_lowered(value), shape)
            return checked_color(found) if isinstance(found, BrandColor) else found
        except (msgspec.ValidationError, Refusal) as error:
            warnings.append(f"Left out {where}: {getattr(error, 'reason', str(error))[:200].rstrip('.')}.")
            return None

    def first(entries: list[Any], most: int, name: str) -> list[Any]:
        warnings.extend([f"Only the first {most} {name} were kept."] * (len(entries) > most))
        return entries[:most]

    kit.name = "".join(first(list(part(given.get("name"), str, "name") or ""), 80, "characters of the name"))
    kit.notes = "".join(first(list(part(given.get("notes"), str, "notes") or ""), MAX_NOTES, "characters of notes"))
    for index, entry in enumerate(first(part(given.get("colors"), list, "colors") or [], MAX_COLORS, "colours")):
        color = part({"value": entry} if isinstance(entry, str) else entry, BrandColor, f"colors[{index}]")
        kit.colors += [color] if color else []
    for role, entry in first(list((part(given.get("fonts"), dict, "fonts") or {}).items()), 10, "fonts"):
        where = f"the font {quoted(role)}"
        if part(role, Role, where) and (
            font := part({"family": entry} if isinstance(entry, str) else entry, BrandFont, where)
        ):
            kit.fonts[role] = BrandFont(known.name) if (known := family_named(font.family)) else font
    for index, entry in enumerate(first(part(given.get("logos"), list, "logos") or [], MAX_LOGOS, "logos")):
        try:
            entry = _lowered(entry) if isinstance(entry, dict) else {}
            if not str(entry.get("src")).startswith("data:"):
                raise invalid("INVALID_IMAGE", "Its src is no data: URL.", "")
            images.append(image := read_logo(entry["src"]))
        except Refusal as refusal:
            warnings.append(f"Left out logos[{index}]: {refusal.reason}")
            continue
        key, variant = str(entry.get("id") or ""), str(entry.get("variant")).lower()
        key = key if _ID.fullmatch(key) and all(logo.id != key for logo in kit.logos) else free_id(kit.logos)
        chosen: Any = variant if variant in get_args(Variant) else "mark" if kit.logos else "primary"
        kit.logos.append(Logo(key, str(entry.get("name") or "Logo")[:60], chosen, "", image.width, image.height))
    if not (kit.colors or kit.fonts or kit.logos or kit.notes or (kit.name and not warnings)):
        reason = f"The file holds no brand kit. {' '.join(warnings[:3])}".strip()
        raise invalid("INVALID_FILE", reason, "A .kbrand file has name, colors, fonts, logos and notes.")
    return kit, images, warnings


def _lowered(value: Any) -> Any:
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else value
