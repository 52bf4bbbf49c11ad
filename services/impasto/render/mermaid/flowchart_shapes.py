"""Mermaid's node shapes, each as the nearest that a canvas has. A circle becomes an ellipse once it is measured."""

from impasto.canvas.values import Record

_SQUARE: Record = {"radius": 2}
_ROUNDED: Record = {"radius": 14}
_PILL: Record = {"radius": 1000, "padding": 16}
_FRAMED: Record = {"radius": 2, "strokeWidth": 4}
_ELLIPSE: Record = {"shape": "ellipse"}
_CIRCLE: Record = {"shape": "circle"}
_RINGED: Record = {"shape": "circle", "strokeWidth": 4}
_DIAMOND: Record = {"shape": "diamond", "padding": 4}
_HEXAGON: Record = {"shape": "hexagon"}
_CYLINDER: Record = {"shape": "cylinder"}
_LEANING: Record = {"shape": "parallelogram"}
_TRAPEZOID: Record = {"shape": "trapezoid"}

BRACKETS: dict[str, dict[str, Record]] = {
    "(((": {")))": _RINGED},
    "((": {"))": _CIRCLE},
    "([": {"])": _PILL},
    "(-": {"-)": _ELLIPSE},
    "(": {")": _ROUNDED},
    "[[": {"]]": _FRAMED},
    "[(": {")]": _CYLINDER},
    "[/": {"/]": _LEANING, "\\]": _TRAPEZOID},
    "[\\": {"\\]": _LEANING, "/]": _TRAPEZOID},
    "[": {"]": _SQUARE},
    "{{": {"}}": _HEXAGON},
    "{": {"}": _DIAMOND},
    ">": {"]": _SQUARE},
}
"""Each opening bracket, longest first, with those that may close it."""

_NAMES: list[tuple[Record, str]] = [
    (_ROUNDED, "rounded event delay half-rounded-rectangle curv-trap curved-trapezoid display"),
    (_PILL, "stadium pill terminal"),
    (_FRAMED, "fr-rect framed-rectangle subproc subprocess subroutine"),
    (_CIRCLE, "circle circ cross-circ crossed-circle summary"),
    (_ELLIPSE, "ellipse cloud bang"),
    (_RINGED, "dbl-circ double-circle doublecircle"),
    (_DIAMOND, "diam diamond decision question"),
    (_HEXAGON, "hex hexagon prepare"),
    (_CYLINDER, "cyl cylinder database db h-cyl das horizontal-cylinder lin-cyl disk lined-cylinder datastore"),
    (_LEANING, "lean-r lean-right in-out lean-l lean-left out-in"),
    (_TRAPEZOID, "trap-b trapezoid trapezoid-bottom priority trap-t trapezoid-top inv-trapezoid manual"),
    ({"shape": "triangle"}, "tri triangle extract flip-tri flipped-triangle manual-file"),
    ({"fill": "none", "stroke": "none"}, "text"),
    (_SQUARE, "rect rectangle proc process square"),
]
NAMED = {name: fields for fields, names in _NAMES for name in names.split()}

_DOT: Record = {"shape": "ellipse", "width": 20, "height": 20, "fill": "#1f2430", "text": ""}
NAMED |= dict.fromkeys(("sm-circ", "small-circle", "start", "f-circ", "filled-circle", "junction"), _DOT)
NAMED |= dict.fromkeys(("fr-circ", "framed-circle", "stop"), _DOT | {"fill": "#ffffff", "strokeWidth": 5})
NAMED |= dict.fromkeys(("fork", "join"), _DOT | {"shape": "rectangle", "width": 90, "height": 12, "radius": 2})

PLAIN = _SQUARE
