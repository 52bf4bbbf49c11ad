"""The .kcomponent file: YAML with a manifest, and either an HTML block's code or a pack of icons.

Reading and writing run in a worker process.
"""

import re
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct, to_builtins

from impasto.canvas.kinds.html import MAX_SOURCE, PARTS
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.formats.fences import unfenced

MAX_BYTES = 2**20
ICON_PACK = "icon-pack"

_TEXTS = {"name": 80, "author": 80, "description": 500, "version": 32, "category": 40, "license": 80, "prefix": 80}
_TAGS, _TAG, _SIDES = 12, 32, (16, 4096)
_DEEPEST, _NODES = 16, 20_000
_THUMBNAIL = re.compile(r"https://\S{1,2000}|data:image/[\w+.-]+;base64,[A-Za-z0-9+/=\s]+")
_LENGTH = re.compile(r"([0-9]{1,5}(\.[0-9]+)?) ?(px)?")
_NULLS = ("", "~", "null", "Null", "NULL")


class Manifest(Struct, omit_defaults=True):
    name: str
    author: str = ""
    description: str = ""
    version: str = ""
    category: str = ""
    tags: list[str] = []
    width: int | None = None
    height: int | None = None
    type: str = ""
    prefix: str = ""
    license: str = ""
    thumbnail: str = ""


class Component(Struct, omit_defaults=True):
    manifest: Manifest
    html: str = ""
    css: str = ""
    js: str = ""
    icons: dict[str, str] = {}


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        reason = f"A .kcomponent file can be at most 1 MiB, and this one is {size / 2**20:.2f} MiB."
        raise invalid("TOO_LARGE", reason, "Shrink its images, or split an icon pack.")


class _Loader(yaml.BaseLoader):
    """Every scalar stays text, so that version 1.10 and an icon named `no` come through as they were written."""

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in _NULLS else super().construct_scalar(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                cause = f"{quoted(key.value)} is given twice" if isinstance(key.value, str) else "a key is not text"
                raise yaml.MarkedYAMLError(problem=cause, problem_mark=key.start_mark)
            seen.add(key.value)
        return {key.value: self.construct_object(value, deep=True) for key, value in node.value}


def _check_shape(text: str) -> None:
    """An alias may repeat one value, and the file must be within its limit with the repeats written out."""
    depth, size, sizes = 0, 0, {}
    for number, event in enumerate(yaml.parse(text, yaml.BaseLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        cause = ""
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value)
            size += len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
            cause = "" if event.anchor in sizes else "an alias may repeat one value, but no list or mapping"
            cause = "its aliases make it larger than 1 MiB" if size > MAX_BYTES else cause
        cause = f"it is nested more than {_DEEPEST} deep" if depth > _DEEPEST else cause
        cause = f"it has more than {_NODES:,} values" if number > _NODES else cause
        if cause:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise _broken(f"The YAML is refused at line {line}: {cause}")


def read(text: str) -> tuple[Component, list[str]]:
    """With a warning for each thing that was dropped or cut."""
    text = unfenced(text)
    try:
        _check_shape(text)
        given = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise _broken(f"The YAML is broken{where}: {cause[:300]}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise _broken(f"The YAML is broken: {' '.join(str(error).split())[:300]}") from None
    warnings: list[str] = []
    given = _known(given, Component.__struct_fields__, "The file", warnings)
    component = Component(_manifest(given.get("manifest"), warnings))
    if component.manifest.type == ICON_PACK:
        icons = given.get("icons")
        if not (isinstance(icons, dict) and all(isinstance(svg, str) for svg in icons.values())):
            raise _broken("An icon pack needs `icons`, which maps each name to its SVG")
        component.icons = icons
    else:
        for part in PARTS:
            if not isinstance(code := given.get(part) or "", str) or "\0" in code:
                raise _broken(f"`{part}` must be text. Write it after `{part}: |`, indented")
            if len(code.encode(errors="replace")) > MAX_SOURCE:
                raise invalid("TOO_LARGE", f"`{part}` is over the limit of 512 KiB.", "Shrink its images.")
            setattr(component, part, code)
        if not component.html.strip():
            raise _broken("The component has no `html`" + ". An icon pack needs `type: icon-pack`" * ("icons" in given))
    if re.search("[\ud800-\udfff]", "".join(map(str, _texts(to_builtins(component))))):
        raise _broken("An escape in the file is half of a surrogate pair")
    return component, warnings[:20]


def read_folder(folder: Path) -> list[Component]:
    return [read(path.read_text(encoding="utf-8"))[0] for path in sorted(folder.glob("*.kcomponent"))]


def _texts(value: Any) -> list[Any]:
    parts = [*value, *value.values()] if isinstance(value, dict) else value
    return [text for part in parts for text in _texts(part)] if isinstance(parts, list) else [value]


def _known(given: object, names: tuple[str, ...], where: str, warnings: list[str]) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise _broken(f"{where} must be a mapping, with {names[0]} in it")
    found = {key.lower(): value for key, value in given.items() if value is not None}
    warnings += [f"{where} has the unknown key {quoted(key)}, which is ignored." for key in found if key not in names]
    return {key: value for key, value in found.items() if key in names}


def _manifest(given: object, warnings: list[str]) -> Manifest:
    fields, manifest = _known(given, Manifest.__struct_fields__, "`manifest`", warnings), Manifest("")
    tags = fields.pop("tags", [])
    for name, value in fields.items():
        if not isinstance(value, str):
            warnings.append(f"{name} is ignored, because it is not one value.")
        elif name in _TEXTS:
            value = " ".join("".join(sign if sign >= " " else " " for sign in value).split())
            warnings += [f"{name} is cut to {_TEXTS[name]} characters."] * (len(value) > _TEXTS[name])
            setattr(manifest, name, value[: _TEXTS[name]].rstrip())
        elif name == "type":
            if value.lower() not in (ICON_PACK, "component", ""):
                raise _broken(f"There is no type {quoted(value)}. Leave it out, or use {ICON_PACK}")
            manifest.type = ICON_PACK if value.lower() == ICON_PACK else ""
        elif name == "thumbnail":
            manifest.thumbnail = value.strip() if _THUMBNAIL.fullmatch(value.strip()) else ""
            warnings += [] if manifest.thumbnail else ["thumbnail is ignored, because it is no https: or base64 image."]
        elif (side := _LENGTH.fullmatch(value)) and _SIDES[0] <= float(side[1]) <= _SIDES[1]:
            setattr(manifest, name, round(float(side[1])))
        else:
            warnings.append(f"{name} is ignored, because it is no number from {_SIDES[0]} to {_SIDES[1]}.")
    if not manifest.name:
        raise _broken("`manifest` has no name")
    listed = tags.split(",") if isinstance(tags, str) else list(tags)
    usable = list(dict.fromkeys(tag.strip() for tag in listed if isinstance(tag, str) and tag.strip()))
    manifest.tags = list(dict.fromkeys(tag[:_TAG].rstrip() for tag in usable[:_TAGS]))
    warnings += [f"Tags are cut to {_TAGS} of {_TAG} characters."] * (manifest.tags != usable)
    if manifest.type == ICON_PACK:
        slug = re.sub("^[^a-z]+", "", re.sub("[^a-z0-9]+", "-", manifest.name.lower()))[:32].strip("-")
        manifest.prefix = manifest.prefix.lower() or slug
    return manifest


def _broken(cause: str) -> Refusal:
    return invalid("INVALID_FILE", f"{cause}.", "A .kcomponent file is YAML with manifest (name), html, css and js.")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # YAML reads these three as line feeds unless they are escaped.
        style = '"' if re.search("[\x85\u2028\u2029]", data) else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def write(component: Component) -> str:
    return yaml.dump(to_builtins(component), Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**20)
