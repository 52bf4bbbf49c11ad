"""What an HTML block from an agent must be like, so that a person can edit it from the panel, and what it should."""

import re
from html import unescape

from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record
from impasto.render.html.controls import Control

_FEW_VARIABLES, _LARGE_SHARE, _MANY_WORDS = 3, 0.45, 40
_LISTED = 8
_EXAMPLE = (
    'html: <b id="value"></b>, css: :root { /* @type:color */ --ink: #1e293b; } b { color: var(--ink) }, '
    'js: // @var value:string = "42%" on a line of its own, then document.getElementById("value").textContent = value;'
)
_NOT_CODE = re.compile(r"""//.*+|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?""")
_DECLARATION = re.compile(r"(?<![\w$.])(?:const|let|var|function|class)\s++([\w$]++)")
_UNSEEN = re.compile(r"<(script|style|svg)\b.*?(?:</\1>|\Z)|<[^<>]*+>", re.DOTALL | re.IGNORECASE)
_OUTSIDE = re.compile(r"""(?:src\s*+=|url\(|fetch\()\s*+["']?(?:https?:)?//(?!fonts\.googleapis)""", re.IGNORECASE)
_RESERVED = re.compile(
    "await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|export|extends|false|finally|for"
    "|function|htmlBlockAPI|if|import|in|instanceof|let|new|null|return|super|switch|this|throw|true|try|typeof|var"
    "|void|while|with"
)


def problems_of(block: Record, controls: list[Control]) -> list[str]:
    problems = [control.problem for control in controls if control.problem]
    names = [control.name for control in controls if control.part == "js" and control.name]
    if not block["html"].strip():
        problems.append("html is empty.")
    if not any(control.part == "css" for control in controls):
        problems.append("css has no annotated variable. Put the look in :root, each after a /* @type:color */ comment.")
    if not any(control.part == "js" for control in controls):
        problems.append('js has no // @var. Put the content in lines such as // @var title:string = "Hello".')
    declared = set(_DECLARATION.findall(_NOT_CODE.sub(" ", block["js"])))
    for name in dict.fromkeys(names):
        if name in declared or names.count(name) > 1:
            problems.append(f"js declares {name} again. A // @var is a variable already, so remove the declaration.")
        elif _RESERVED.fullmatch(name):
            problems.append(f"{name} is a reserved word, and cannot name a // @var.")
    return [problem[:300] for problem in problems[:_LISTED]]


def check_contract(block: Record, controls: list[Control]) -> None:
    if problems := problems_of(block, controls):
        reason = f"The HTML block cannot be edited from the panel as it is. {' '.join(problems)}"
        raise invalid("HTML_CONTRACT", reason, f"The smallest block is {_EXAMPLE}", problems=problems)


def hints_for(block: Record, controls: list[Control], settings: Record) -> list[str]:
    hints = []
    if (count := sum(control.part == "css" for control in controls)) < _FEW_VARIABLES:
        hints.append(f"It has too few annotated CSS variables ({count}). Expose its colours, sizes and radius too.")
    share = block["width"] * block["height"] / ((settings["width"] or 0) * (settings["height"] or 0) or float("inf"))
    if share > _LARGE_SHARE:
        hints.append(
            f"It covers {min(share, 1):.0%} of the canvas. Make one block for each component, sized to its content, "
            "and leave the background to set_canvas_background."
        )
    content = (control.value for control in controls if control.part == "js" and control.type == "string")
    if (words := len(" ".join((unescape(_UNSEEN.sub(" ", block["html"])), *map(str, content))).split())) > _MANY_WORDS:
        hints.append(f"It holds {words} words. Headlines and paragraphs belong in text blocks.")
    if any(_OUTSIDE.search(block[part]) for part in ("html", "css", "js")):
        hints.append(
            "A block has no network, so what it names by URL will not load. Use a data: URL or an image block."
        )
    if re.search(r"<script\b", block["html"], re.IGNORECASE):
        hints.append("A <script> in html does not run. Move it to js.")
    return hints
