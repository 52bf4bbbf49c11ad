"""Rebuilding a library's SVG from shapes, text and plain attributes alone.

Its source came from a user, so nothing that could run, link, load or fetch is carried over. Style sheets are resolved
into attributes on the way, so that a browser and the rasteriser draw the same.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

import cssselect2
import tinycss2
from tinycss2.color3 import RGBA, parse_color

from impasto.render.svg_root import NAMESPACE

_TAGS = {"g", "defs", "marker", "path", "rect", "line", "circle", "ellipse", "polygon", "polyline", "text", "tspan"}
_GEOMETRY = re.compile(
    r"id|class|d|points|transform|viewBox|orient|ref[XY]|marker(Width|Height|Units)|width|height|r|[cdr]?[xy]|[xy][12]"
)
_PROPERTY = re.compile(
    r"(fill|stroke)(-[a-z]+)?|opacity|display|visibility|marker-(start|end)|font-(size|weight|style)"
    r"|text-(anchor|decoration)|dominant-baseline"
)
_PLAIN = re.compile(r"url\(#[\w-]+\)|(?!.*url)[\w\s#%.,()+-]+", re.IGNORECASE | re.DOTALL)
_SIZE = re.compile(r"([0-9]*\.?[0-9]+)(px|pt|r?em|%)?")

_Declaration = tuple[bool, str, str]


def inert(svg: Element) -> Element:
    """Each text and tspan gets its own `font-size`, as a plain number."""
    matcher = cssselect2.Matcher()
    for sheet in svg.iter(f"{{{NAMESPACE}}}style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule" and (declarations := list(_declarations(rule.content))):
                for selector in _selectors(rule.prelude):
                    matcher.add_selector(selector, declarations)
    holder = Element("g")
    _copy(cssselect2.ElementWrapper.from_xml_root(svg), holder, matcher, 16)
    clean = holder[0]
    clean.tag = "svg"
    clean.set("xmlns", NAMESPACE)
    return clean


def _selectors(prelude: list[object]) -> list[object]:
    try:
        return [found for found in cssselect2.compile_selector_list(prelude) if found.pseudo_element is None]
    except cssselect2.SelectorError:
        return []


def _declarations(content: object) -> Iterator[_Declaration]:
    for found in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if found.type == "declaration" and _PROPERTY.fullmatch(found.lower_name):
            yield found.important, found.lower_name, tinycss2.serialize(found.value).strip()


def _copy(node: cssselect2.ElementWrapper, parent: Element, matcher: cssselect2.Matcher, font_size: float) -> None:
    given = node.etree_element
    attributes = {key: value for key, value in given.items() if _GEOMETRY.fullmatch(key) or _PROPERTY.fullmatch(key)}
    cascade = [declaration for *_, declarations in matcher.match(node) for declaration in declarations]
    cascade += _declarations(given.get("style")) if given.get("style") else ()
    attributes |= {name: value for _, name, value in sorted(cascade, key=lambda declaration: declaration[0])}
    if attributes.get("display") == "none":
        return
    font_size = _font_size(attributes.pop("font-size", ""), font_size)
    tag = node.local_name if node.local_name in _TAGS else "g"
    copy = SubElement(parent, tag, {key: value for key, value in attributes.items() if _PLAIN.fullmatch(value)})
    for name in ("fill", "stroke"):
        if isinstance(color := parse_color(copy.get(name, "")), RGBA):
            channels = color if color.alpha < 1 else color[:3]
            copy.set(name, "#" + "".join(f"{round(min(max(part, 0), 1) * 255):02x}" for part in channels))
    if is_text := tag in ("text", "tspan"):
        copy.set("font-size", f"{font_size:g}")
        copy.text, copy.tail = given.text, given.tail if tag == "tspan" else None
    for child in node.iter_children():
        # A link's content stays, as a group.
        if child.local_name in _TAGS or (child.local_name in ("a", "svg") and not is_text):
            _copy(child, copy, matcher, font_size)


def _font_size(value: str, inherited: float) -> float:
    if not (found := _SIZE.fullmatch(value)):
        return inherited
    return float(found[1]) * {"pt": 4 / 3, "em": inherited, "rem": 16, "%": inherited / 100}.get(found[2], 1)
