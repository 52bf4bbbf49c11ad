"""The `comments` toolset: reading and answering what people have pinned to the canvas."""

from typing import Annotated

from msgspec import Meta

from impasto.canvas import comments
from impasto.canvas.commands import Comment
from impasto.canvas.reading import one_page
from impasto.canvas.refusal import invalid
from impasto.canvas.scene import Scene
from impasto.canvas.schema import COMMENTS, MAX_COMMENT
from impasto.canvas.values import Coordinate, Fraction, Id, Record
from impasto.pacing import compute
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor
from impasto.tools.registry import Arguments, WriteArguments, tool

Body = Annotated[str, Meta(min_length=1, max_length=MAX_COMMENT, pattern=r"^[^\x00]*$")]


class ListComments(Arguments):
    include_resolved: bool = False
    cursor: Cursor = "0"


@tool("comments")
async def list_comments(call: Call, arguments: ListComments) -> Record:
    """List the open threads: each comment with the element or point that it is pinned to, then its replies.

    To wait for a new comment, call get_changes with waitSeconds.
    """
    scene = await call.scene()
    return await compute(len(scene.records[COMMENTS]) > 200, _page, scene, arguments)


def _page(scene: Scene, arguments: ListComments) -> Record:
    start = int(arguments.cursor)
    left = comments.in_threads(scene, resolved=arguments.include_resolved)[start:]
    rows = one_page(({"id": key, **comments.public(scene, comment)} for key, comment in left), PAGE_BUDGET)
    answer = {"revision": scene.revision, "comments": rows, "hint": comments.HOW_TO_ANSWER, "untrusted": UNTRUSTED}
    return answer | ({"nextCursor": str(start + len(rows))} if len(rows) < len(left) else {})


class AddComment(WriteArguments, kw_only=True):
    text: Body
    element: Id | None = None
    anchor: Annotated[tuple[Fraction, Fraction], Meta(description="Where on the element, as fractions of its box.")] = (
        1,
        0,
    )
    x: Coordinate | None = None
    y: Coordinate | None = None
    page: Id | None = None


@tool("comments")
async def add_comment(call: Call, arguments: AddComment) -> Record:
    """Start a thread, pinned to an element or to the point x, y of a page."""
    x, y, element = arguments.x, arguments.y, arguments.element
    point = None if x is None or y is None else (x, y)
    if (point is None) if element is None else (x, y) != (None, None):
        raise invalid("INVALID_ARGUMENTS", "A comment has one pin.", "Give either element, or both x and y.")
    text = _words(arguments.text)
    return await _post(call, Comment(text, element=element, anchor=arguments.anchor, page=arguments.page, point=point))


class ReplyToComment(WriteArguments, kw_only=True):
    id: Annotated[Id, Meta(description="Any comment of the thread.")]
    text: Body
    resolve: Annotated[bool, Meta(description="Also resolve the thread. Otherwise a reply reopens it.")] = False


@tool("comments")
async def reply_to_comment(call: Call, arguments: ReplyToComment) -> Record:
    """Answer in a thread. Pass the turnId of your fix, so that people see the two together."""
    return await _post(call, Comment(_words(arguments.text), on=arguments.id, resolved=arguments.resolve))


class ResolveComment(WriteArguments, kw_only=True):
    id: Annotated[Id, Meta(description="Any comment of the thread.")]
    resolved: bool = True


@tool("comments")
async def resolve_comment(call: Call, arguments: ResolveComment) -> Record:
    """Resolve a thread or, with resolved: false, reopen it."""
    return await call.submit(Comment(on=arguments.id, resolved=arguments.resolved))


class RemoveComment(WriteArguments, kw_only=True):
    id: Id


@tool("comments", destructive=True)
async def remove_comment(call: Call, arguments: RemoveComment) -> Record:
    """Remove a comment of your own. One that others have replied to stays."""
    return await call.submit(Comment(on=arguments.id, remove=True))


async def _post(call: Call, comment: Comment) -> Record:
    assert comment.text is not None
    answer = await call.submit(comment)
    for listener in call.services.comment_listeners:
        await listener(call.caller, call.canvas, comment.text, answer)
    return answer


def _words(text: str) -> str:
    if not (words := text.replace("\r\n", "\n").strip()):
        raise invalid("INVALID_ARGUMENTS", "The comment's text is blank.", "Write something.")
    return words
