"""Text that an agent may have written as HTML. A text element holds none."""

import html
import re

from impasto.canvas.refusal import invalid, quoted

_UNSAFE = re.compile(
    r"</?(?:script|iframe|frame|object|embed|style|link|meta|base|form|svg|math|img|video|audio)(?=[\s/>])"
    r"|<[a-z][^<>]*?(?:[\s/\"']on[a-z]+\s*=|(?:javascript|vbscript|data)\s*:)",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br\s*/?>|</(?:p|div|li|h[1-6]|blockquote|pre)>", re.IGNORECASE)
_TAG = re.compile(
    r"</?(?:a|b|big|blockquote|center|code|del|div|em|font|h[1-6]|i|ins|li|mark|ol|p|pre|s|small|span|strike|strong"
    r"|sub|sup|u|ul)(?:\s+[\w-]+\s*=[^<>]*|\s*)>",
    re.IGNORECASE,
)


def plain_text(content: str) -> str:
    """Tags that only format are dropped. Anything else in angle brackets, such as List<T>, is text."""
    if found := _UNSAFE.search(content):
        reason = f"The content has markup that could run or load something: {quoted(found[0], 40)}."
        raise invalid("UNSAFE_MARKUP", reason, "Send plain text, and style it with textStyle.")
    bare = _TAG.sub("", _BREAK.sub("\n", content))
    return content if bare == content else html.unescape(bare).strip()
