"""Two pictures of a scene over one region, so that they can be laid on each other."""

from collections.abc import Mapping

from impasto.canvas.geometry import union
from impasto.canvas.scene import Scene
from impasto.canvas.values import is_faint
from impasto.render.framing import frame, picture_size
from impasto.render.layers import File
from impasto.render.pictures import encoded
from impasto.render.raster import draw_over, draw_pixels

SIDE = 2048


def previews(before: Scene, after: Scene, images: Mapping[str, File]) -> list[bytes]:
    """What lies under the first change is painted once. For an edit that only adds, that is the whole scene."""
    frames = [frame(scene, None) for scene in (before, after)]
    region, background = union(shown.region for shown in frames), frames[0].background
    frames = [
        shown._replace(region=region, background="white" if is_faint(background) else background) for shown in frames
    ]
    size = picture_size(region, "png", None, SIDE)
    first, second = frames
    boards = first.boards if first.boards == second.boards else []
    pairs = list(zip(first.elements, second.elements, strict=False)) if first.boards == second.boards else []
    shared = next((index for index, (one, other) in enumerate(pairs) if one != other), len(pairs))
    surface = draw_pixels(first._replace(boards=boards, elements=first.elements[:shared]), images, size)
    under, pngs = bytes(surface.memory), []
    for shown in frames:
        surface.memory[:] = under
        draw_over(surface, shown._replace(boards=shown.boards[len(boards) :], elements=shown.elements[shared:]), images)
        pngs.append(encoded(surface, shown, "png", is_flat=not images))
    return pngs
