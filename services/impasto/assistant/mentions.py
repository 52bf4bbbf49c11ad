"""A comment that mentions the assistant is a message to it, and gets its answer in the thread."""

import re

from impasto.assistant.chat import Action, Exchange, Words
from impasto.assistant.hands import Hands
from impasto.canvas import comments
from impasto.canvas.scene import Scene
from impasto.canvas.schema import COMMENTS, MAX_COMMENT
from impasto.canvas.values import Record
from impasto.canvas.views import View

MENTION = re.compile(r"(?<![\w@./])@assistant(?![\w@-]|\.\w)", re.IGNORECASE)

_EARLIER_COMMENTS = 20
_HOW = "The message is the last comment of this thread. Your closing words are posted there as the reply."


def setting_of(scene: Scene, thread: str) -> tuple[View, Record]:
    """What the thread is pinned to stands for the selection."""
    pin = comments.public(scene, scene.records[COMMENTS][thread])
    said = [c for key, c in comments.in_threads(scene, resolved=True) if thread in (key, c["thread"])]
    earlier = [{"author": comment["author"], "text": comment["body"]} for comment in said[-_EARLIER_COMMENTS:]]
    place = {name: value for name, value in pin.items() if name not in ("author", "text")}
    view = View(pin["page"], selection=(pin["element"],) if "element" in pin else ())
    return view, {"commentThread": {"note": _HOW, "id": thread, **place, "comments": earlier}}


async def reply(hands: Hands, thread: str, exchange: Exchange) -> None:
    replies = (part for part in exchange.parts if isinstance(part, Action) and part.tool == "reply_to_comment")
    if exchange.status == "done" and any(part.result and not part.problem for part in replies):
        return
    text = _closing_words(exchange).replace("\0", "")
    arguments = {"id": thread, "text": text if len(text) <= MAX_COMMENT else text[: MAX_COMMENT - 1] + "…"}
    if (await hands.use("reply_to_comment", arguments)).get("code") == "TURN_CLOSED":
        hands.turn = None
        await hands.use("reply_to_comment", arguments)


def _closing_words(exchange: Exchange) -> str:
    if exchange.problem is not None:
        return f"I could not finish. {exchange.problem.reason} {exchange.problem.hint}"
    if exchange.status == "stopped":
        return "I was stopped before I finished."
    return last.text.strip() if isinstance(last := exchange.parts[-1], Words) else "Done."
