"""A slot holds the element that it is grouped with, so the two move, copy and come apart as any group does."""

from collections.abc import Mapping

from impasto.canvas.geometry import box_of
from impasto.canvas.values import Record

SLOT = "slot"


def contents_of(elements: Mapping[str, Record]) -> dict[str, str]:
    """For each filled slot, its content: the one other member of its innermost group, if they overlap."""
    groups: dict[str, list[str]] = {
        e["groups"][0]: [] for e in elements.values() if e["kind"] == SLOT and e.get("groups")
    }
    for key, element in elements.items() if groups else ():
        if (own := element.get("groups")) and own[0] in groups:
            groups[own[0]].append(key)
    contents = {}
    for members in groups.values():
        for slot, other in (members, members[::-1]) if len(members) == 2 else ():
            is_pair = elements[slot]["kind"] == SLOT and elements[other]["kind"] != SLOT
            if is_pair and box_of(elements[slot]).overlaps(box_of(elements[other])):
                contents[slot] = other
    return contents
