"""What a person's undo and redo keys would act on, and what one turn did."""

import asyncio

from impasto.canvas.actors import Actor
from impasto.eventlog.events import Event, decode_event
from impasto.projections.queries import View
from impasto.projections.turns import Turn, decode_turn

_CANDIDATES = 100


async def undoable(view: View, canvas: str, person: Actor) -> list[Turn]:
    """The person's own turns and those of agents, the latest to draw anything first.

    A turn that the person has redone counts as made at that moment. Revision 1 makes the canvas, and is left alone.
    OFFSET 0 keeps PostgreSQL to this order of work, so that it can stop early.
    """
    rows = await view.rows(
        """SELECT subject FROM (
             SELECT turn FROM (
               SELECT turn, lag(turn) OVER (ORDER BY revision DESC) AS next FROM events
               WHERE canvas = %s AND revision > 1 ORDER BY revision DESC) runs
             WHERE turn IS DISTINCT FROM next OFFSET 0) e,
           LATERAL (SELECT summary::jsonb AS own FROM turns WHERE (canvas, id) = (%s, e.turn) OFFSET 0) o,
           LATERAL (SELECT summary AS subject, summary::jsonb AS s FROM turns
                    WHERE (canvas, id) = (%s, coalesce(own #>> '{toggle,turn}', e.turn)) AND NOT undone OFFSET 0) t,
           LATERAL (SELECT concat(own #>> '{actor,user}', '#', own #>> '{actor,instance}') = %s AS acted,
                           concat(s #>> '{actor,user}', '#', s #>> '{actor,instance}') = %s AS made) mine
           WHERE (made OR s #>> '{actor,kind}' = 'agent') AND s ?| '{added,changed,removed}'
             AND (NOT own ? 'toggle' OR (acted AND own #>> '{toggle,undone}' = 'false'))
           LIMIT %s""",
        *(canvas, canvas, canvas, person.key, person.key, _CANDIDATES),
    )
    return list({turn.id: turn for turn in (decode_turn(summary) for (summary,) in rows)}.values())


async def redoable(view: View, canvas: str, person: Actor) -> list[Turn]:
    """Those of such turns that the person has undone since their last edit, the last undone first."""
    rows = await view.rows(
        """WITH last_edit AS (
             SELECT sequence FROM (
               SELECT turn, sequence FROM events WHERE canvas = %s AND revision > 1 AND "user" = %s
               ORDER BY revision DESC OFFSET 0) e,
             LATERAL (SELECT summary::jsonb AS s FROM turns WHERE (canvas, id) = (%s, e.turn) OFFSET 0) t
             WHERE coalesce(s #>> '{actor,instance}', '') = %s AND NOT s ? 'toggle' AND s ?| '{added,changed,removed}'
             LIMIT 1)
           SELECT summary FROM (SELECT summary, summary::jsonb AS s FROM turns WHERE canvas = %s AND undone OFFSET 0) t,
           LATERAL (SELECT summary::jsonb AS undo FROM turns WHERE (canvas, id) = (%s, s ->> 'undoneBy') OFFSET 0) u,
           LATERAL (SELECT max(sequence) AS at FROM events WHERE (canvas, turn) = (%s, s ->> 'undoneBy')) e
           WHERE concat(undo #>> '{actor,user}', '#', undo #>> '{actor,instance}') = %s
             AND (concat(s #>> '{actor,user}', '#', s #>> '{actor,instance}') = %s OR s #>> '{actor,kind}' = 'agent')
             AND at > coalesce((SELECT sequence FROM last_edit), 0)
           ORDER BY at DESC LIMIT %s""",
        *(canvas, person.user, canvas, person.instance, canvas, canvas, canvas, person.key, person.key, _CANDIDATES),
    )
    return [decode_turn(summary) for (summary,) in rows]


async def events_of(view: View, canvas: str, turn: str, limit: int) -> list[Event]:
    """The first events of a turn, up to about 8 MB of them."""
    rows = await view.rows(
        """SELECT body FROM (
             SELECT *, sum(octet_length(body)) OVER (ORDER BY sequence, revision) - octet_length(body) AS before
             FROM events WHERE canvas = %s AND turn = %s) e
           WHERE before < 8000000 ORDER BY sequence, revision LIMIT %s""",
        *(canvas, turn, limit),
    )
    return await asyncio.to_thread(lambda: [decode_event(body) for (body,) in rows])
