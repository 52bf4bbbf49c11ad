"""Undo inside one text: each character belongs to the turn that typed it (rule U3)."""

from collections.abc import Callable
from dataclasses import dataclass, field

from impasto.canvas.splices import Splice


@dataclass(slots=True, eq=False)
class _Edit:
    turn: str
    inserted: list["_Character"] = field(default_factory=list)
    stands: bool = True
    """Whether what it deleted stays deleted."""


@dataclass(slots=True, eq=False)
class _Character:
    letter: str
    turn: str | None
    deletions: list[_Edit] = field(default_factory=list)
    buried: list["_Character"] = field(default_factory=list)
    """The absent characters that lie just before this one."""


class TextHistory:
    """Every character that a text has ever had, in order."""

    def __init__(self, text: str) -> None:
        self._shown = [*(_Character(letter, None) for letter in text), _Character("", None)]
        self._edits: list[_Edit] = []

    def edit(self, turn: str, splices: list[Splice]) -> None:
        for position, removed, inserted in splices:
            edit = _Edit(turn, [_Character(letter, turn) for letter in inserted])
            self._edits.append(edit)
            for character in self._bury(position, len(removed)):
                character.deletions.append(edit)
            if edit.inserted:
                following = self._shown[position]
                edit.inserted[0].buried, following.buried = following.buried, []
                self._shown[position:position] = edit.inserted

    def compensate(self, turn: str, splices: list[Splice]) -> None:
        """Follow an undo or redo of `turn`. It types nothing new: it brings buried characters back."""
        for position, removed, inserted in splices:
            self._bury(position, len(removed))
            for offset, letter in enumerate(inserted):
                self._raise(position + offset, letter, turn)

    def without(self, counts: Callable[[str], bool]) -> list[Splice]:
        """The splices that leave only the work of the turns that count."""
        for edit in reversed(self._edits):
            # If a later turn replaced all that an undone edit wrote, the older words have no place to return to.
            edit.stands = counts(edit.turn) or (bool(edit.inserted) and all(map(_is_deleted, edit.inserted)))
        splices: list[Splice] = []
        position, removed, inserted = 0, "", ""
        for shown in self._shown:
            for character in (*shown.buried, shown):
                wanted = (character.turn is None or counts(character.turn)) and not _is_deleted(character)
                if character is not shown:
                    inserted += character.letter if wanted else ""
                elif not wanted:
                    removed += character.letter
                else:
                    if removed or inserted:
                        splices.append((position, removed, inserted))
                    position, removed, inserted = position + len(inserted) + 1, "", ""
        return splices

    def _bury(self, position: int, length: int) -> list[_Character]:
        characters = self._shown[position : position + length]
        del self._shown[position : position + length]
        grave = []
        for character in characters:
            grave += [*character.buried, character]
            character.buried = []
        self._shown[position].buried[:0] = grave
        return characters

    def _raise(self, position: int, letter: str, turn: str) -> None:
        grave = self._shown[position].buried
        alike = (index for index, character in enumerate(grave) if character.letter == letter)
        first = index = next(alike, None)
        while index is not None and not _involves(grave[index], turn):
            index = next(alike, None)
        if (index := first if index is None else index) is None:
            character = _Character(letter, None)
        else:
            character = grave[index]
            character.buried = grave[:index]
            del grave[: index + 1]
        self._shown.insert(position, character)


def _is_deleted(character: _Character) -> bool:
    return any(edit.stands for edit in character.deletions)


def _involves(character: _Character, turn: str) -> bool:
    return character.turn == turn or any(edit.turn == turn for edit in character.deletions)
