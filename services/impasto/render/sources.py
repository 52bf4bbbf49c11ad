"""What Mermaid and LaTeX share: taking source as people paste it, and saying where it is broken."""

import re

from impasto.canvas.refusal import Refusal, invalid

_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})[^`\n]*")
_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufeff\ufffe\uffff]")


def lines_of(source: str, language: str, limit: int) -> list[str]:
    """The source's lines. What lies outside its code fence is blanked, so that line numbers stay the author's."""
    if len(source) > limit:
        reason = f"{language} source has at most {limit:,} characters, and this has {len(source):,}."
        raise invalid("TOO_LARGE", reason, "Split it into several.")
    lines = _CONTROL.sub("", _SPACE.sub(" ", re.sub(r"\r\n?", "\n", source))).split("\n")
    fences = [number for number, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if len(fences) > 2:
        raise broken(language, lines, fences[2] + 1, "a second code fence starts here", "Send one at a time.")
    start, end = (fences[0], (*fences, len(lines))[1]) if fences else (-1, len(lines))
    return [line if start < number < end else "" for number, line in enumerate(lines)]


def broken(language: str, lines: list[str], line: int, cause: str, hint: str = "") -> Refusal:
    """`line` counts from 1."""
    text = lines[line - 1].strip()
    shown = f" It reads: {text[:80]}{'…' * (len(text) > 80)}" if text else ""
    cause = cause[:300].rstrip(".")
    reason = f"{language}, line {line}: {cause}.{shown}"
    return invalid(
        f"INVALID_{language.upper()}", reason, hint or "Correct that line and try again.", line=line, cause=cause
    )
