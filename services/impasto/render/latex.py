"""LaTeX math as SVG, or as one line of plain text. This runs in a worker process."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from latex2mathml import exceptions
from ziamath.zmath import Math

from impasto.canvas.refusal import Refusal, invalid
from impasto.render import math_nodes  # noqa: F401
from impasto.render.inert_svg import inert
from impasto.render.sources import broken, lines_of
from impasto.render.svg_root import view_sides

MAX_LATEX = 3_000
SIZE = 24
"""The font size that formulas are drawn at."""

_MAX_DEPTH, _LONGEST_SIDE = 20, 100_000
_TOKEN = re.compile(r"%.*|\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|\\.|[{}$&]")
_DELIMITED = re.compile(r"(\s*)(?:\$\$(.*)\$\$|\$([^$]*)\$|\\\[(.*)\\\]|\\\((.*)\\\))\s*", re.DOTALL)
_UNSAFE = re.compile(
    r"\\(href|url|include.*|input|open(in|out)|read|write|immediate|special|require|usepackage|html.*|class|style|cssId"
    r"|catcode|csname|let|[gex]?def|(re)?new(command|environment)|providecommand|DeclareMathOperator)"
)
_ENVIRONMENTS = re.compile(r"([pbBvV]?matrix|smallmatrix|array|d?cases|align(ed)?|split|gather(ed)?|equation)\*?")
_WORDS = re.compile(r"\\(?:text(?!color)[a-z]*|[fhm]box|emph|tag\*?)\s*\{[^}]*\}")
_SPELLINGS = {
    r"\\(relax|nonumber|notag)(?![A-Za-z])|\\label\{[^{}]*\}|\\(begin|end)\{equation\*?\}": "",
    r"(?m)(?<!\\)%.*$": "",
    r"\\color(\{[^{}]*\})(?=\{)": r"\\textcolor\1",
    r"\\([RNZQC])(?![A-Za-z])": r"\\mathbb{\1}",
    r"\\bmod(?![A-Za-z])": r"\\;\\text{mod}\\;",
    r"\\binom(?=\{[^{}]*\{|\{[^{}]*\}\{[^{}]*\{)": r"\\binom ",
    r"\{dcases\}": "{cases}",
    r"\\phase(?![A-Za-z])": r"\\angle ",
    r"\\(begin|end)\{align\}": r"\\\1{align*}",
    r"\\(begin|end)\{gather(ed|\*)?\}": r"\\\1{matrix}",
}
"""Common commands that the library lacks, in terms of those that it has."""
_CAUSES: dict[type[Exception], str] = {
    exceptions.NumeratorNotFoundError: "a fraction has no numerator",
    exceptions.DenominatorNotFoundError: "a fraction has no denominator",
    exceptions.MissingSuperScriptOrSubscriptError: "nothing follows a ^ or _",
    exceptions.DoubleSubscriptsError: "there are two subscripts in a row; group them with braces",
    exceptions.DoubleSuperscriptsError: "there are two superscripts in a row; group them with braces",
    exceptions.InvalidAlignmentError: "a column's alignment must be l, c or r",
    exceptions.InvalidWidthError: "a width is not a length, such as 2em",
    exceptions.LimitsMustFollowMathOperatorError: "\\limits must follow an operator",
}
_BAD_ARGUMENT = "a command lacks an argument, or has one that it cannot take"
_ARITY = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
_SCRIPTS = {
    "^": str.maketrans("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ"),
    "_": str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"),
}


def drawn(source: str, color: str) -> Element:
    svg = inert(_parsed(source).svgxml())
    sides = view_sides(svg)
    if min(sides) <= 0:
        raise broken("LaTeX", [source], 1, "the formula shows nothing", "Put LaTeX in text, such as x^2.")
    if not max(sides) < _LONGEST_SIDE:
        raise invalid("TOO_LARGE", "The formula is too large to draw.", "Check its lengths.")
    for element in svg.iter():
        for name in ("fill", "stroke"):
            if element.get(name) == "#000000":
                element.set(name, color)
    svg.set("fill", color)
    return svg


def as_text(source: str) -> str:
    """For a place that can hold only text, such as an arrow's label."""
    return " ".join(_flat(_parsed(source).mathml).split())


def _parsed(source: str) -> Math:
    text = "\n".join(lines_of(source, "LaTeX", MAX_LATEX))
    if found := _DELIMITED.fullmatch(text):
        text = found[1] + next(part for part in found.groups()[1:] if part is not None)
    lines = text.split("\n")
    if not text.strip():
        raise broken("LaTeX", lines, 1, "the formula is empty", "Put LaTeX in text, such as x^2.")
    if opened := _open_groups(lines):
        number, token = opened[-1]
        raise broken("LaTeX", lines, number, f"{token} is never closed by {_closer(token)}")
    made = _attempt(text)
    if not isinstance(made, str):
        return made
    # The library does not say where. The fault is on the first line up to which the source has it, once closed off.
    line = bisect_left(range(1, len(lines)), True, key=lambda end: _attempt(_closed(lines[:end])) == made) + 1
    raise broken("LaTeX", lines, line, made)


def _tokens(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        yield from ((number, re.sub(r"\s", "", token)) for token in _TOKEN.findall(line) if token[0] != "%")


def _closer(token: str) -> str | None:
    return (
        token.replace("begin", "end", 1) if token.startswith("\\begin{") else {"{": "}", "\\left": "\\right"}.get(token)
    )


def _open_groups(lines: list[str]) -> list[tuple[int, str]]:
    def refusal(cause: str, hint: str = "") -> Refusal:
        return broken("LaTeX", lines, number, cause, hint)

    opened: list[tuple[int, str]] = []
    for number, token in _tokens(lines):
        if _UNSAFE.fullmatch(token):
            raise refusal(f"{token} is turned off", "A formula cannot link, load files or define commands.")
        if token == "$" and not opened:
            raise refusal("there is a $ inside the formula", "All of it is math already. Put words in \\text{...}.")
        if token == "&" and not opened:
            raise refusal("there is an & outside an environment", "Put the lines in \\begin{aligned}, or write \\&.")
        if token.startswith("\\begin{") and not _ENVIRONMENTS.fullmatch(token[7:-1]):
            raise refusal(f"there is no environment {token[7:-1]}", "Use aligned, cases, array or a matrix.")
        if _closer(token):
            opened.append((number, token))
            if len(opened) > _MAX_DEPTH:
                raise refusal(f"groups are nested more than {_MAX_DEPTH} deep")
        elif token in ("}", "\\right") or token.startswith("\\end{"):
            if not opened:
                raise refusal(f"{token} closes nothing")
            if _closer(opener := opened.pop()[1]) != token:
                raise refusal(f"{token} comes while {opener} is still open")
    return opened


def _closed(lines: list[str]) -> str:
    closers = [str(_closer(token)).replace("\\right", "\\right.") for _, token in reversed(_open_groups(lines))]
    return "\n".join([*lines, *closers])


def _attempt(text: str) -> Math | str:
    """The formula, or why there is none."""
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    # The library puts words into its XML as they are.
    text = _WORDS.sub(lambda words: escape(re.sub(r"\\([$%&#_])", r"\1", words[0])), text)
    try:
        formula: Math = Math.fromlatex(text, size=SIZE)
    except Exception as error:  # The library answers broken input with any exception.
        return _CAUSES.get(type(error), _BAD_ARGUMENT) if text.strip() else ""
    for node in formula.mathml.iter():
        if node.tag != "mtext" and re.fullmatch(r"\\[A-Za-z]+", node.text or ""):
            return f"there is no command {node.text}"
        if len(node) < _ARITY.get(node.tag, 0):
            return _BAD_ARGUMENT
    return formula


def _flat(node: Element) -> str:
    parts = [_flat(child) for child in node]
    if node.tag == "mfrac":
        return "/".join(map(_grouped, parts))
    if node.tag in ("msqrt", "mroot"):
        return (_script("^", parts.pop()) if node.tag == "mroot" else "") + "√" + _grouped("".join(parts))
    if marks := {"msub": "_", "munder": "_", "msup": "^", "mover": "^", "msubsup": "_^", "munderover": "_^"}.get(
        node.tag
    ):
        scripts = (_script(mark, part) for mark, part in zip(marks, parts[1:], strict=False) if part not in "⏞⏟")
        return (_grouped(parts[0]) if node.tag in ("mover", "munder") else parts[0]) + "".join(scripts)
    if node.tag == "mspace":
        return " "
    return {"mtable": "; ", "mtr": ", "}.get(node.tag, "").join(parts) or node.text or ""


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() or re.fullmatch(r"[a-z]{3,}|\([^()]*\)", text) else f"({text})"


def _script(mark: str, text: str) -> str:
    table = _SCRIPTS[mark]
    return text.translate(table) if all(ord(character) in table for character in text) else mark + _grouped(text)
