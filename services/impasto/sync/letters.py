"""The order of each text's letters, deleted ones included, so that an insert's neighbours can be checked.

Yjs trusts that the two letters which an insert names were side by side for its author. If they cannot have been, each
replica puts the insert where the order of arrival leaves it, and they never agree again. pycrdt does not show deleted
letters or what they name, so this keeps its own account.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from impasto.sync.update import Id
from impasto.sync.wire import damaged

_NONE = -1, -1
_WORDS = 7
_TEXTS_KEPT = 1_000
_MAX_STEPS = 1_000_000
"""For one update. An honest one passes each run that its author had not seen about once."""

_start = attrgetter("start")


@dataclass(slots=True, eq=False)
class _Run:
    """Letters typed in a row. Each but the first names the one before it on its left, and all name the same right."""

    client: int
    start: int
    end: int
    left: Id | None
    right: Id | None
    next: "_Run | None" = None

    def holds(self, letter: Id | None) -> bool:
        return letter is not None and letter[0] == self.client and self.start <= letter[1] < self.end

    def is_continued_by(self, run: "_Run") -> bool:
        is_next = run.client == self.client and run.start == self.end
        return is_next and run.left == (self.client, self.end - 1) and run.right == self.right


class _Text:
    def __init__(self) -> None:
        self._head = _Run(-1, 0, 0, None, None)
        self._runs: dict[int, list[_Run]] = {}

    def insert(self, run: _Run, *, checked: bool) -> int:
        """Gives how many runs it had to pass."""
        after = run.right and self._cut(*run.right)
        before = self._head
        if run.left:
            before = self._find(run.left)
            if run.left[1] + 1 < before.end:
                self._cut(run.left[0], run.left[1] + 1)
        steps = 0
        if before.next is not after:
            steps = self._check(run, before, after) if checked else 0
            before, passed = self._settle(run, before, after)
            steps += passed
        if before.is_continued_by(run):
            before.end = run.end
        else:
            run.next, before.next = before.next, run
            self._runs.setdefault(run.client, []).append(run)
        return steps

    def _find(self, letter: Id) -> _Run:
        runs = self._runs.get(letter[0], ())
        if (at := bisect_right(runs, letter[1], key=_start)) and runs[at - 1].holds(letter):
            return runs[at - 1]
        raise damaged("The update has text beside a letter that was never sent to its author.")

    def _cut(self, client: int, tick: int) -> _Run:
        """The run that starts with this letter."""
        run = self._find((client, tick))
        if run.start == tick:
            return run
        rest = _Run(client, tick, run.end, (client, tick - 1), run.right, run.next)
        run.end, run.next = tick, rest
        runs = self._runs[client]
        runs.insert(bisect_right(runs, tick, key=_start), rest)
        return rest

    def _check(self, run: _Run, before: _Run, after: _Run | None) -> int:
        """Whoever knew the two neighbours also knew the letters that those name, so none of them can lie between."""
        if (after.left == run.left) if after else (run.left is None):
            return 0
        if run.left and before.right == run.right:
            return 0
        steps, other = 0, before.next
        while other is not after:
            if other is None or other.holds(before.right) or (after and other.holds(after.left)):
                raise damaged("The update has text between two letters that were never side by side.")
            steps, other = steps + 1, other.next
        return steps

    def _settle(self, run: _Run, before: _Run, after: _Run | None) -> tuple[_Run, int]:
        """Yjs's rule for an insert's place among those made at the same time. Gives the run that it follows."""
        passed: dict[_Run, int] = {}
        won, other = 0, before.next
        while other is not None and other is not after:
            passed[other] = len(passed)
            if other.left == run.left:
                if other.client < run.client:
                    before, won = other, len(passed)
                elif other.right == run.right:
                    break
            elif other.left is None or (origin := passed.get(self._find(other.left))) is None:
                break
            elif origin < won:
                before, won = other, len(passed)
            other = other.next
        return before, len(passed)


class Letters:
    """Every text's inserts, packed, in the order of arrival. Only texts that are being edited are put in order."""

    def __init__(self, saved: dict[int, bytes]) -> None:
        self._inserts = {text: array("q", packed) for text, packed in saved.items()}
        self._ordered: dict[int, _Text] = {}
        self._before: dict[int, tuple[int, array[int]]] = {}
        self._steps = 0

    def save(self) -> dict[int, bytes]:
        return {text: inserts.tobytes() for text, inserts in self._inserts.items()}

    def add(self, text: int, first: Id, length: int, left: Id | None, right: Id | None, *, checked: bool) -> None:
        """What is in the log is never checked, since it must go on loading."""
        client, start = first
        inserts = self._inserts.setdefault(text, array("q"))
        if checked:
            self._before.setdefault(text, (max(0, len(inserts) - _WORDS), inserts[-_WORDS:]))
        if (checked and inserts) or text in self._ordered:
            steps = self._in_order(text).insert(_Run(client, start, start + length, left, right), checked=checked)
            self._steps += steps * checked
            if self._steps > _MAX_STEPS:
                raise damaged("The update has far more rival inserts than editing produces.")
        elif checked and (left or right):
            raise damaged("The update has text beside a letter that was never sent to its author.")
        last = next(_unpacked(inserts[-_WORDS:])) if inserts else None
        if last and last.is_continued_by(_Run(client, start, start + length, left, right)):
            inserts[2 - _WORDS] += length
        else:
            inserts.extend((client, start, start + length, *(left or _NONE), *(right or _NONE)))

    def end_update(self, *, accepted: bool) -> None:
        """Keep or take back what was added with a check."""
        if not accepted:
            for text, (at, last) in self._before.items():
                self._inserts[text][at:] = last
                self._ordered.pop(text, None)
                if not last:
                    del self._inserts[text]
        self._before, self._steps = {}, 0

    def _in_order(self, text: int) -> _Text:
        if (ordered := self._ordered.pop(text, None)) is None:
            ordered = _Text()
            for run in _unpacked(self._inserts[text]):
                ordered.insert(run, checked=False)
            if len(self._ordered) >= _TEXTS_KEPT:
                del self._ordered[next(iter(self._ordered))]
        self._ordered[text] = ordered
        return ordered


def _unpacked(inserts: "array[int]") -> Iterator[_Run]:
    for at in range(0, len(inserts), _WORDS):
        client, start, end, left_client, left, right_client, right = inserts[at : at + _WORDS]
        yield _Run(
            client,
            start,
            end,
            (left_client, left) if left >= 0 else None,
            (right_client, right) if right >= 0 else None,
        )
