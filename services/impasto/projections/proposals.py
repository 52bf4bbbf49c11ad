"""Which canvases have proposals that wait."""

from collections.abc import Collection

from impasto.projections.queries import View


async def canvases_with_proposals(
    view: View, owners: Collection[str] | None, only: str | None
) -> list[tuple[str, str]]:
    """Ids and names. Each proposal is one failed call in a turn, and each decision is one call of decide_proposal."""
    rows = await view.rows(
        """SELECT c.id, c.name FROM canvases c JOIN (
             SELECT canvas FROM events WHERE (failed AND turn IS NOT NULL) OR tool = 'decide_proposal'
             GROUP BY canvas HAVING sum(CASE WHEN tool = 'decide_proposal' THEN -1 ELSE 1 END) > 0) e ON e.canvas = c.id
           WHERE coalesce(c.owner = ANY(%s::text[]), true) AND coalesce(c.id = %s, true) ORDER BY c.updated DESC""",
        None if owners is None else list(owners),
        only,
    )
    return [(canvas, name) for canvas, name in rows]
