"""What a frame is sent, to show a block. The editor and the server's Chromium are sent the same."""

import hashlib
import json
import re
from collections.abc import Mapping
from html import unescape
from urllib.parse import quote, unquote_plus

from impasto.canvas.metrics import FONT_RANGES
from impasto.canvas.values import Record
from impasto.render import fonts
from impasto.render.families import BUNDLED, Cut, cuts_of, nearest
from impasto.render.html.controls import Control, actions_of, without_content

DEFAULT_FAMILY = "Inter"

_MOST_FAMILIES = 6
_FAMILIES = re.compile(r"(?<![\w-])(font-family|font|--[\w-]{0,40}?(?:font|family)[\w-]{0,40}+)\s*+:([^;{}<>]{1,300}+)")
_SHORTHAND = re.compile(r"^.*(?:\d(?:px|pt|r?em|%|v[whminax]+)|\))(?:\s*/\s*\S+)?\s+")
_GOOGLE_IMPORT = re.compile(r"[?&]family=([\w+%]{1,80})")
_IMPORT = re.compile(r"""@import\s*+(?:url\([^()]{0,2000}+\)|"[^"]{0,2000}+"|'[^']{0,2000}+')[^;{}]{0,200}+;""")
_NAME = re.compile(r"[A-Za-z][\w -]{0,79}", re.ASCII)
_KEYWORDS = ("inherit", "initial", "unset", "revert", "normal", "bold", "bolder", "lighter", "italic", "true", "false")
_GENERIC = {
    **dict.fromkeys(("sans-serif", "system-ui", "ui-sans-serif"), "Inter"),
    **dict.fromkeys(("serif", "ui-serif"), "Playfair Display"),
    **dict.fromkeys(("monospace", "ui-monospace"), "JetBrains Mono"),
}
_LASTING = re.compile(
    r"\b(?:window|globalThis|self|prototype|eval|Function|Promise|async|then|set(?:Timeout|Interval)|request[A-Z]\w++"
    r"|addEventListener|customElements|adoptedStyleSheets|styleSheets|registerProperty|fonts|location)\b|Observer"
    r"|\b(?:document|htmlBlockAPI)\.\w++\s*+=(?!=)|\bon[a-z]++\s*+="
)
"""Signs that a script leaves more behind than what it did to the page."""
_GENERIC_NAME = re.compile(rf"""(?<![\w"'-])(?<![A-Za-z] )({"|".join(_GENERIC)})(?![\w"'-])""")
_DECLARES = re.compile(
    r"\s*+(?:async\s++)?(?:function\s++([\w$]++)|(?:const|let)\s++([\w$]++)\s*+=\s*+(?:async\b|\(\)))"
)
_WEIGHT = re.compile(r"(?:font|[wW]eight)[\"']?\s*+[:=][^;{}]{0,12}?\b([1-9]00)\b(?!p)")


def _lists(source: str) -> list[list[str]]:
    """The names in each declaration of fonts."""
    found = []
    for name, value in _FAMILIES.findall(source)[:200]:
        listed = (_SHORTHAND.sub("", value) if name == "font" else value).replace("!important", "")
        names = (part.strip().lstrip("\"'").partition('"')[0].partition("'")[0].strip() for part in listed.split(","))
        found.append([name for name in names if _NAME.fullmatch(name) and name.lower() not in _KEYWORDS])
    return found


def _choices(css: str, html: str) -> dict[str, list[str]]:
    """For the first name of each list, the families that may draw it. Fontsource's names end in Variable."""
    imported = ([unquote_plus(name)] for name in _GOOGLE_IMPORT.findall(css))
    found: dict[str, list[str]] = {}
    for names in (*_lists(f"{css};{html}"), *imported):
        if names and len(found) < _MOST_FAMILIES:
            families = [_GENERIC.get(name, name.removesuffix(" Variable")) for name in names]
            found.setdefault(_GENERIC.get(names[0], names[0]), [families[0], *(f for f in families if f in BUNDLED)])
    return found


def families_in(css: str, html: str) -> list[str]:
    """The first choice of each list. What follows it is there for browsers that lack that one."""
    return list(dict.fromkeys(families[0] for families in _choices(css, html).values()))


def weights_in(source: str) -> set[int]:
    return set(map(int, _WEIGHT.findall(source)))


def _faces(block: Record, controls: list[Control]) -> list[tuple[str, Cut, Cut]]:
    """The name and the style that each file is declared under. Only the files that the block may need."""
    source = f"{block['css']};{block['html']};{block['js']}"
    weights = {400, 700, *weights_in(source)}
    slants = {False, bool(re.search(r"italic|<(i|em|cite)\b", source))}
    words = unescape(block["html"]) + json.dumps([control.value for control in controls], ensure_ascii=False)
    beyond_ascii = " ".join(sorted({sign for sign in words + source if not sign.isascii()})[:4000])
    stack = fonts.stack_for(beyond_ascii, "sans", False)
    others = {face.family for face, _ in fonts.split(beyond_ascii, stack)} - {DEFAULT_FAMILY}
    generic = [_GENERIC[name] for name in _GENERIC_NAME.findall(block["css"])]
    generic += ["JetBrains Mono"] * bool(re.search(r"<(code|pre|kbd)\b", source))
    faces, choices = [], _choices(block["css"], block["html"])
    for name in dict.fromkeys((DEFAULT_FAMILY, *choices, *generic)):
        cuts = next(filter(None, map(cuts_of, (*choices.get(name, [name]), DEFAULT_FAMILY))))
        for cut in sorted({nearest(cuts, weight, italic) for weight in weights for italic in slants}):
            # Of the faces with one name and style, a browser tries the last first.
            faces += [(name, cut, nearest(cuts_of(other), cut.weight, False)) for other in sorted(others)]
            faces.append((name, cut, cut))
    return faces


def _styles(css: str, controls: list[Control], icons: Mapping[str, str]) -> str:
    """Generic families become ours, since each machine has other ones."""
    for control in reversed(controls):
        if control.type == "icon" and control.part == "css":
            image = f'url("data:image/svg+xml,{quote(icons.get(control.value, ""))}")'
            css = css[: control.span[0]] + image + css[control.span[1] :]
    css = _IMPORT.sub("", css).replace(":host", ":root")
    return _FAMILIES.sub(lambda found: _GENERIC_NAME.sub(lambda name: f'"{_GENERIC[name[1]]}"', found[0]), css)


def _script(js: str, controls: list[Control]) -> str:
    """A function's body. Its variables share the first line, so that line numbers stay the author's."""
    values = {control.name: control.value for control in controls if control.part == "js" and control.name}
    setup, actions = actions_of(js)
    declared = "".join(f"let {name} = {json.dumps(value)};" for name, value in values.items())
    script = f"{declared}htmlBlockAPI.content = () => ({{{', '.join(values)}}});{{{setup}"
    for label, code in actions:
        found = _DECLARES.match(code)
        name = found and (found[1] or found[2])
        run = f"await {name}();" if name and len(re.findall(rf"(?<![\w$]){re.escape(name)}\b", code)) == 1 else ""
        script += f";htmlBlockAPI.registerAction({json.dumps(label)}, async () => {{{code};{run}}});"
    return script + "\n}"


def page_of(block: Record, controls: list[Control], icons: Mapping[str, str]) -> tuple[Record, dict[str, Cut]]:
    """With the font files that it names, by their URLs."""
    faces = _faces(block, controls)
    page = {
        "html": block["html"],
        "css": _styles(block["css"], controls, icons),
        "script": _script(block["js"] + "\n", controls) if block["allowScripts"] else "",
        "fonts": [
            {"family": name, "weight": style.weight, "italic": style.italic, "url": file.url}
            | ({"range": FONT_RANGES[file.family]} if file != style else {})
            for name, style, file in faces
        ],
    }
    return page, {file.url: file for _, _, file in faces}


def reuse_key(js: str, page: Record) -> str:
    """Pages with the same key can take turns in one frame. It is empty for one that needs a new frame."""
    code = without_content(js)
    return "" if _LASTING.search(code) else hashlib.sha256(json.dumps([code, page["fonts"]]).encode()).hexdigest()
