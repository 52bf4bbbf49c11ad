"""What this toolset's tools take, and how they page."""

from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar, Protocol, TypeVar

from msgspec import Meta

from impasto.canvas.refusal import Refusal, invalid
from impasto.canvas.values import ONE_LINE, Record
from impasto.tools.registry import Arguments, Revision, WriteArguments

_T = TypeVar("_T")
_T_co = TypeVar("_T_co", covariant=True)
INVALID_INPUT = "INVALID_INPUT"

Position = Annotated[float, Meta(ge=-100_000, le=100_000)]
Side = Annotated[float, Meta(gt=0, le=100_000)]
Title = Annotated[str, Meta(min_length=1, max_length=120, pattern=ONE_LINE)]
FontSize = Annotated[float, Meta(ge=8, le=200)]


class Read(Arguments, kw_only=True):
    refusal_code: ClassVar[str] = INVALID_INPUT


class Steer(WriteArguments, kw_only=True):
    """For a write that leaves the revision alone."""

    refusal_code: ClassVar[str] = INVALID_INPUT


class Write(Steer, kw_only=True):
    expected_revision: Annotated[Revision, Meta(description="The canvas's present revision, from capture_canvas.")]


class Placed(Write, kw_only=True):
    name: Title
    x: Position
    y: Position
    width: Side
    height: Side

    def box(self) -> Record:
        return {"x": self.x, "y": self.y, "width": self.width, "height": self.height}


class _Sliced(Protocol[_T_co]):
    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> Sequence[_T_co]: ...


class Paged(Read, kw_only=True):
    offset: Annotated[int, Meta(ge=0, le=2**53)] = 0
    limit: Annotated[int, Meta(ge=1, le=10)] = 5

    def page_of(self, everything: _Sliced[_T], show: Callable[[_T], Record]) -> Record:
        end = self.offset + self.limit
        return {
            "total": len(everything),
            "offset": self.offset,
            "items": [show(item) for item in everything[self.offset : end]],
            "truncated": end < len(everything),
            "nextOffset": end if end < len(everything) else None,
        }


def bad_input(reason: str, hint: str) -> Refusal:
    return invalid(INVALID_INPUT, reason, hint)
