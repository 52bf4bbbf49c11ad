"""Undo inside one text: each character belongs to the turn that typed it (rule U3)."""

from collections.abc import Callable
from dataclasses import dataclass, field

from impasto.canvas.splices import Run, Splice


@dataclass(slots=True, eq=False)
class _Edit:
    turn: str
    inserted: list["_Character"]
    stands: bool = True
    """Whether what it deleted stays deleted."""


@dataclass(slots=True, eq=False)
class _Character:
    letter: str
    turn: str | None
    number: int
    deletions: list[_Edit] = field(default_factory=list)
    buried: list["_Character"] = field(default_factory=list)
    """The absent characters that lie just before this one."""


class TextHistory:
    """Every character that a text has ever had, in order. They are numbered in the order in which they were typed."""

    def __init__(self, text: str) -> None:
        self._typed: list[_Character] = []
        self._shown = [*self._type(text, None), _Character("", None, -1)]
        self._edits: list[_Edit] = []

    def edit(self, turn: str, splices: list[Splice]) -> None:
        for position, removed, inserted in splices:
            edit = _Edit(turn, self._type(inserted, turn))
            self._edits.append(edit)
            for character in self._bury(position, len(removed)):
                character.deletions.append(edit)
            if edit.inserted:
                following = self._shown[position]
                edit.inserted[0].buried, following.buried = following.buried, []
                self._shown[position:position] = edit.inserted

    def compensate(self, splices: list[Splice], revived: list[Run]) -> None:
        """Follow an undo or a redo. It types nothing new: it brings buried characters back."""
        characters = (character for start, length in revived for character in self._typed[start : start + length])
        for position, removed, inserted in splices:
            self._bury(position, len(removed))
            grave, raised, start = self._shown[position].buried, [next(characters) for _ in inserted], 0
            for character in raised:
                end = grave.index(character, start)
                character.buried, start = grave[start:end], end + 1
            del grave[:start]
            self._shown[position:position] = raised

    def without(self, counts: Callable[[str], bool]) -> tuple[list[Splice], list[Run]]:
        """The splices that leave only the work of the turns that count, and the characters that they bring back."""
        for edit in reversed(self._edits):
            # If a later turn replaced all that an undone edit wrote, the older words have no place to return to.
            edit.stands = counts(edit.turn) or (bool(edit.inserted) and all(map(_is_deleted, edit.inserted)))

        def is_wanted(character: _Character) -> bool:
            return (character.turn is None or counts(character.turn)) and not _is_deleted(character)

        splices: list[Splice] = []
        revived: list[Run] = []
        position, removed, inserted = 0, "", ""
        for shown in self._shown:
            for character in filter(is_wanted, shown.buried):
                inserted += character.letter
                start, length = (
                    revived.pop() if revived and sum(revived[-1]) == character.number else (character.number, 0)
                )
                revived.append((start, length + 1))
            if not is_wanted(shown):
                removed += shown.letter
                continue
            if removed or inserted:
                splices.append((position, removed, inserted))
            position, removed, inserted = position + len(inserted) + 1, "", ""
        return splices, revived

    def _type(self, text: str, turn: str | None) -> list[_Character]:
        characters = [_Character(letter, turn, number) for number, letter in enumerate(text, len(self._typed))]
        self._typed += characters
        return characters

    def _bury(self, position: int, length: int) -> list[_Character]:
        characters = self._shown[position : position + length]
        del self._shown[position : position + length]
        grave = []
        for character in characters:
            grave += [*character.buried, character]
            character.buried = []
        self._shown[position].buried[:0] = grave
        return characters


def _is_deleted(character: _Character) -> bool:
    return any(edit.stands for edit in character.deletions)
