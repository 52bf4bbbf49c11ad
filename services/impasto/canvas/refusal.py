"""The one way to say no."""

import re
from typing import Any, Literal

RefusalKind = Literal["invalid", "blocked", "failed", "internal"]


class Refusal(Exception):  # noqa: N818 - the project's word for it
    """A request that changed nothing, with the cause and what to do about it."""

    def __init__(self, kind: RefusalKind, code: str, reason: str, hint: str, details: dict[str, Any]) -> None:
        super().__init__(kind, code, reason, hint, details)
        self.kind = kind
        self.code = code
        self.reason = reason
        self.hint = hint
        self.details = details

    def __str__(self) -> str:
        return f"{self.reason} {self.hint}"

    def envelope(self) -> dict[str, Any]:
        return {
            "ok": False,
            "kind": self.kind,
            "code": self.code,
            "reason": self.reason,
            "hint": self.hint,
            **self.details,
        }

    def at(self, place: str) -> "Refusal":
        """The same refusal, saying which part of the request caused it."""
        return Refusal(self.kind, self.code, f"{place}: {self.reason}", self.hint, self.details)

    def without_operation(self) -> "Refusal":
        """For a caller that sent no operations, and so should not hear which of them caused it."""
        reason = re.sub(r"^operations\[\d+\]: ", "", self.reason)
        return Refusal(self.kind, self.code, reason, self.hint, dict(self.details))


def invalid(code: str, reason: str, hint: str, **details: Any) -> Refusal:
    """The request itself is wrong."""
    return Refusal("invalid", code, reason, hint, details)


def blocked(code: str, reason: str, hint: str, **details: Any) -> Refusal:
    """The request is well formed, but rights or the canvas's state forbid it."""
    return Refusal("blocked", code, reason, hint, details)


def failed(code: str, reason: str, hint: str, **details: Any) -> Refusal:
    """Something that the server depends on did not work."""
    return Refusal("failed", code, reason, hint, details)


def internal() -> Refusal:
    return Refusal("internal", "INTERNAL", "The server hit a bug.", "Its log has the details.", {})


def quoted(text: str, length: int = 80) -> str:
    """A caller's text, short enough to repeat in a message."""
    return repr(text if len(text) <= length else text[:length] + "…")
