"""What a call gives, or raises."""

import base64
import re
from typing import Any

OMITTED: Any = type("Omitted", (), {"__repr__": lambda _: "..."})()
"""The default of an optional argument. Unlike None, which is sent as null, it leaves the choice to the server."""

_SHOWN = 200


class Answer(dict[str, Any]):
    """The server's JSON. `answer.turn_id` is `answer["turnId"]`. One that holds a picture shows it in a notebook."""

    def __getattr__(self, name: str) -> Any:
        for key in (name, re.sub("_(.)", lambda found: found[1].upper(), name)):
            if key in self:
                return self[key]
        raise AttributeError(f"This answer has no {name}. It has: {', '.join(self)}.")

    @property
    def data(self) -> Any:
        """The bytes of its picture or file. An answer with a key of this name gives that instead."""
        return self["data"] if "data" in self else base64.b64decode(self.image)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        media_type = self.get("mimeType")
        if media_type in ("image/png", "image/jpeg", "image/gif") and ("image" in self or "data" in self):
            return {media_type: self.get("image") or base64.b64encode(self.data).decode()}
        return {media_type: self.data.decode()} if media_type == "image/svg+xml" and "data" in self else {}

    def __repr__(self) -> str:
        bulky = (key for key in ("image", "data") if isinstance(self.get(key), str | bytes) and len(self[key]) > _SHOWN)
        return repr(dict(self) | dict.fromkeys(bulky, OMITTED))


class Refused(Exception):  # noqa: N818 - the project's word for it
    """The server said no, or did not answer. `answer` is the whole envelope, with details such as `proposalId`."""

    def __init__(self, answer: dict[str, Any]) -> None:
        super().__init__(answer)
        self.answer = Answer(answer)
        self.kind: str = answer["kind"]
        self.code: str = answer["code"]
        self.reason: str = answer["reason"]
        self.hint: str = answer["hint"]

    def __str__(self) -> str:
        return f"{self.code}: {self.reason} {self.hint}"


def failure(code: str, reason: str, hint: str, **details: Any) -> Refused:
    return Refused({"ok": False, "kind": "failed", "code": code, "reason": reason, "hint": hint, **details})
