"""Comments. Only these commands write them, and the author is always the caller, so none can be forged."""

from collections.abc import Callable

from impasto.canvas.actors import Actor
from impasto.canvas.changes import Change
from impasto.canvas.commands import Comment
from impasto.canvas.draft import Draft
from impasto.canvas.geometry import on_page
from impasto.canvas.operations.base import Editor
from impasto.canvas.refusal import blocked, invalid
from impasto.canvas.scene import Scene
from impasto.canvas.schema import COMMENTS, ELEMENTS, PAGES
from impasto.canvas.values import Record, rounded

HOW_TO_ANSWER = (
    'To answer a comment, use call_tool with name "reply_to_comment" and arguments {id, text, resolve?}. '
    '"list_comments" gives whole threads.'
)


def write(
    draft: Draft, command: Comment, actor: Actor, new_id: Callable[[], str], now: float
) -> tuple[list[Change], Record, list[str]]:
    """The changes, the answer and the generated ids."""
    editor = Editor(draft, new_id)
    if command.remove:
        assert command.on is not None
        _remove(editor, command.on, actor)
        return draft.finish(), {"commentId": command.on}, []
    thread = command.on and (editor.require(COMMENTS, command.on)["thread"] or command.on)
    answer: Record = {}
    if command.text is not None:
        place = (
            {"thread": thread, "page": editor.require(COMMENTS, thread)["page"]} if thread else _pin(editor, command)
        )
        signed = {"author": actor.name, "authorId": actor.key, "byAgent": actor.kind == "agent", "time": round(now, 3)}
        answer["commentId"] = editor.fresh_id(COMMENTS, None)
        editor.create(COMMENTS, answer["commentId"], place | signed | {"body": command.text})
    if thread and command.resolved is not None:
        editor.require(COMMENTS, thread)
        editor.write(COMMENTS, thread, {"resolved": command.resolved})
    changes = draft.finish()
    if not changes:
        reason = f"That thread is already {'resolved' if command.resolved else 'open'}."
        raise invalid("NOTHING_CHANGED", reason, "There is no need to retry.")
    return changes, answer | {"threadId": thread or answer["commentId"]}, editor.generated


def _pin(editor: Editor, command: Comment) -> Record:
    """A pin on an element also gets the point where it now is, for the day when the element is removed."""
    if command.element is not None:
        element = editor.require(ELEMENTS, command.element)
        x, y = on_page(element, command.anchor)
        place = {"element": command.element, "anchor": list(command.anchor)}
        return place | {"page": element["page"], "x": rounded(x), "y": rounded(y)}
    assert command.point is not None
    page = command.page or editor.draft.first_page()
    editor.require(PAGES, page)
    return {"page": page, "x": command.point[0], "y": command.point[1]}


def _remove(editor: Editor, comment_id: str, actor: Actor) -> None:
    hint = "Resolve the thread instead."
    if (comment := editor.require(COMMENTS, comment_id))["authorId"] != actor.key:
        raise blocked("FORBIDDEN", f"Only its author, {comment['author']}, can remove that comment.", hint)
    replies = {key: reply for key, reply in editor.draft.live(COMMENTS).items() if reply["thread"] == comment_id}
    if any(reply["authorId"] != actor.key for reply in replies.values()):
        raise blocked("FORBIDDEN", "Others have replied to that comment.", hint)
    for key in (comment_id, *replies):
        editor.write(COMMENTS, key, {"removed": True})


def in_threads(scene: Scene, *, resolved: bool) -> list[tuple[str, Record]]:
    """Each comment that opens a thread, oldest first, followed by its replies."""
    comments = dict(scene.live(COMMENTS))

    def order(key: str) -> tuple[float, str, bool, float, str]:
        thread = comments[key]["thread"] or key
        return comments[thread]["time"], thread, key != thread, comments[key]["time"], key

    openers = {key for key, c in comments.items() if c["thread"] is None and (resolved or not c["resolved"])}
    return [
        (key, comments[key])
        for key in sorted((k for k in comments if (comments[k]["thread"] or k) in openers), key=order)
    ]


def public(scene: Scene, comment: Record) -> Record:
    """A comment as an agent reads it. A reply repeats what its thread points at."""
    shown: Record = {"author": comment["author"], "text": comment["body"]}
    if comment["thread"] is not None:
        shown["thread"] = comment["thread"]
        comment = scene.records[COMMENTS][comment["thread"]]
    element = scene.records[ELEMENTS].get(comment["element"])
    if element is None or element.get("removed"):
        shown |= {"page": comment["page"], "x": comment["x"], "y": comment["y"]}
        shown |= {"removedElement": comment["element"]} if element else {}
    else:
        shown |= {"page": element["page"], "element": comment["element"]}
    return shown | ({"resolved": True} if comment["resolved"] else {})


def reminder(scene: Scene) -> Record:
    """For a read of the canvas, so that an agent with only the core tools finds out about comments."""
    count = sum(comment["thread"] is None and not comment["resolved"] for _, comment in scene.live(COMMENTS))
    return {"comments": f'{count} open. Read them with call_tool, name "list_comments".'} if count else {}
