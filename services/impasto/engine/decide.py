"""From a request to the event that it causes. Nothing here changes the canvas or does I/O."""

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from impasto.canvas import comments, guards
from impasto.canvas.changes import Change
from impasto.canvas.checks.warnings import warnings_of
from impasto.canvas.commands import Comment, Create, Decide, Edit, Look, NameRevision, Recall, Restore, SetLock, Undo
from impasto.canvas.draft import Draft
from impasto.canvas.drawing import Typesetter
from impasto.canvas.limits import MAX_PROPOSALS
from impasto.canvas.lock import LOCK_MINUTES, Lock, in_force
from impasto.canvas.operations import run_operations
from impasto.canvas.operations.base import Editor
from impasto.canvas.reading import geometry_of
from impasto.canvas.refusal import Refusal, blocked, invalid, quoted
from impasto.canvas.restoring import restore
from impasto.canvas.routing.recall import recalled_routes
from impasto.canvas.schema import PAGES, PLAIN_SCHEMAS, SETTINGS, SETTINGS_ID, Key
from impasto.canvas.undo import compensate
from impasto.canvas.values import Record
from impasto.engine.history import Past
from impasto.engine.locking import check_lock, require_lock, require_revision
from impasto.engine.request import Ask, Request
from impasto.engine.state import CanvasState
from impasto.engine.summaries import summary_of
from impasto.eventlog.events import FORMAT_VERSION, Decision, Event, EventType, Proposal, Toggle

_LISTED = 100
_PREVIEWED = 500


@dataclass(frozen=True, slots=True)
class World:
    """What decisions are handed, so that they can be repeated."""

    typeset: Typesetter
    new_id: Callable[[int], str]
    """Makes an id of the given length."""
    now: Callable[[], float]


@dataclass(slots=True)
class _Effect:
    """What a command would do."""

    type: EventType
    changes: list[Change]
    answer: Record
    generated: list[str] = field(default_factory=list)
    toggle: Toggle | None = None
    reverts_other: str | None = None
    """Whose turn it takes back, if not the caller's own."""

    def targets(self) -> list[Key]:
        return [change.key for change in self.changes if change.before is not None and change.authored()]


class Decider:
    def __init__(self, state: CanvasState, past: Past, world: World, request: Request) -> None:
        self._state, self._canvas, self._past, self._world, self._request = state, state.canvas, past, world, request
        self._now = round(world.now(), 3)
        """The event's time. A decision goes by this alone, so that a rerun can repeat it."""

    def repeated(self) -> Record | None:
        """The first answer, if this request id has had one (rule A4)."""
        request = self._request
        if request.request_id is None or (first := self._past.receipt(request.actor.user, request.request_id)) is None:
            return None
        if first.digest != request.digest:
            reason = f"The requestId {quoted(request.request_id)} was already used with other arguments."
            raise invalid("REQUEST_ID_REUSED", reason, "Use a new requestId for each new call.")
        return first.outcome

    def decide(self) -> Event | Record:
        """An event to store or, for a command that only asks, its answer."""
        request, command = self._request, self._request.command
        if isinstance(command, Decide):
            return self._settle_proposal(command)
        if isinstance(command, Recall):
            return {}
        if isinstance(command, NameRevision):
            event = self._event(_Effect("named", [], {}), None, opens_turn=False)
            event.named = command
            return event
        if isinstance(command, Comment):
            return self._event(self._comment(command), *self._turn(None))
        lock = in_force(self._state.lock, self._now)
        if isinstance(command, Look):
            if request.needs_lock:
                require_lock(lock, request.actor.key, self._now)
            return self._event(_Effect("looked", [], {}), None, opens_turn=False)
        own = check_lock(lock, request, self._now)
        if isinstance(command, SetLock):
            return self._set_lock(command, own)
        return self._change(command, *self._turn(None if isinstance(command, Undo) else own))

    def _change(self, command: Create | Edit | Undo | Restore, turn: str, opens_turn: bool) -> Event:
        request, revision = self._request, self._canvas.revision
        if (expected := request.expected_revision) is not None and request.needs_lock:
            require_revision(expected, revision)
        if expected is not None and expected > revision:
            reason = f"expectedRevision is {expected}, but the canvas is only at {revision}."
            raise invalid("UNKNOWN_REVISION", reason, "Send the revision from your last read of this canvas.")
        effect = self._checked_effect(command, turn)
        if (request.needs_approval or request.asks) and not isinstance(command, Create):
            losses = guards.losses(self._canvas, effect.changes, None if request.asks else request.actor)
            if losses or effect.reverts_other or request.asks:
                return self._propose(command, turn, opens_turn, effect, losses)
        event = self._event(effect, turn, opens_turn)
        if isinstance(command, Create):
            event.owner, event.imported = command.owner, command.imported
        return event

    def _set_lock(self, command: SetLock, own: Lock | None) -> Event:
        """Taking it again renews it, in the same turn."""
        answer = {"locked": command.locked, "autoUnlockMinutes": LOCK_MINUTES if command.locked else None}
        if not command.locked:
            return self._event(_Effect("unlocked", [], answer), own.turn if own else None, opens_turn=False)
        turn, opens_turn = self._turn(own)
        event = self._event(_Effect("locked", [], answer), turn, opens_turn)
        event.lock = Lock(event.actor, self._now + LOCK_MINUTES * 60, turn, event.label or (own.label if own else None))
        return event

    def _turn(self, own_lock: Lock | None) -> tuple[str, bool]:
        """The turn that the call is in, and whether it opens it (rule U1)."""
        joined = self._joined_turn() or (own_lock.turn if own_lock else None)
        return joined or self._world.new_id(10), not joined

    def _joined_turn(self) -> str | None:
        turn_id = self._request.turn
        if turn_id is None:
            return None
        turn, hint = (
            self._past.turn(turn_id),
            "Leave turnId out to open a new turn, and pass on the id that it returns.",
        )
        if turn is None:
            raise invalid("UNKNOWN_TURN", f"This canvas has no turn {quoted(turn_id)}.", hint)
        if turn.actor.key != self._request.actor.key:
            raise blocked("FOREIGN_TURN", f"Turn {turn_id} belongs to {turn.actor.label}.", hint)
        if turn.toggle is not None or turn.undone_by is not None:
            raise blocked("TURN_CLOSED", f"Turn {turn_id} {'is an undo' if turn.toggle else 'has been undone'}.", hint)
        return turn_id

    def _checked_effect(self, command: Create | Edit | Undo | Restore, turn: str) -> _Effect:
        since = self._request.expected_revision
        try:
            effect = self._effect(command)
        except Refusal as refusal:
            if since is not None and refusal.code == "REMOVED":
                removed = (refusal.details["root"], refusal.details["id"]), ["removed"]
                guards.check_collisions(self._canvas, [removed], since, turn)
            raise
        if since is not None:
            guards.check_collisions(self._canvas, ((c.key, c.authored()) for c in effect.changes), since, turn)
        return effect

    def _effect(self, command: Create | Edit | Undo | Restore) -> _Effect:
        draft = Draft(self._canvas, self._world.typeset)
        if isinstance(command, Create):
            effect = self._create(draft, command)
        elif isinstance(command, Restore):
            effect = self._restore(draft, command)
        else:
            effect = self._undo(draft, command) if isinstance(command, Undo) else self._edit(draft, command)
        guards.check_size(self._canvas, effect.changes)
        return effect

    def _create(self, draft: Draft, command: Create) -> _Effect:
        if self._state.owner is not None:
            raise invalid("DUPLICATE_ID", "That canvas exists already.", "Try again.")
        PLAIN_SCHEMAS[SETTINGS].check(command.settings)
        draft.create(SETTINGS, SETTINGS_ID, command.settings)
        for root, records in command.records.items():
            draft.edited[root].update(records)
        if not command.records:
            draft.create(PAGES, "page1", {"name": "Page 1"})
        editor = self._run(draft, Edit(command.operations))
        # A copy has its routes already, and an import must look like its file.
        changes = draft.changes() if command.records else draft.finish(avoid=not command.imported)
        answer = {"elements": len(command.operations), "warnings": command.warnings} if command.imported else {}
        return _Effect("created", changes, answer, editor.generated)

    def _run(self, draft: Draft, command: Edit) -> Editor:
        editor = Editor(draft, lambda: self._world.new_id(5), command.layouts)
        run_operations(editor, command.operations)
        return editor

    def _edit(self, draft: Draft, command: Edit) -> _Effect:
        editor = self._run(draft, command)
        changes = draft.finish()
        if not changes:
            raise invalid(
                "NOTHING_CHANGED", "The canvas is already as this call would make it.", "There is no need to retry."
            )
        changed = {change.id for change in changes}
        # A group's id names no record, and an operation that changed nothing is not reported as done (rule A2).
        ids = [key for key in editor.named if key in changed or key in editor.groups]
        answer = {"ids": ids, "warnings": warnings_of(draft, changes)}
        return _Effect(
            "edited", changes, answer | geometry_of(ids, changes) if command.geometry else answer, editor.generated
        )

    def _restore(self, draft: Draft, command: Restore) -> _Effect:
        if not (changes := restore(draft, command)):
            reason = f"The canvas is already as it was at revision {command.revision}."
            raise invalid("NOTHING_CHANGED", reason, "There is no need to retry.")
        ids = [change.id for change in changes]
        return _Effect("edited", changes, {"ids": ids[:_LISTED], "changed": len(ids)})

    def _comment(self, command: Comment) -> _Effect:
        world, draft = self._world, Draft(self._canvas, self._world.typeset)
        written = comments.write(draft, command, self._request.actor, lambda: world.new_id(5), self._now)
        effect = _Effect("edited", *written)
        guards.check_size(self._canvas, effect.changes)
        return effect

    def _undo(self, draft: Draft, command: Undo) -> _Effect:
        named = self._past.turn(command.turn)
        if named is None:
            raise invalid(
                "UNKNOWN_TURN", f"This canvas has no turn {quoted(command.turn)}.", "Use the turnId of a write."
            )
        toggle = Toggle(named.toggle.turn, not named.toggle.undone) if named.toggle else Toggle(named.id, True)
        subject = self._past.turn(toggle.turn)
        assert subject is not None
        hint = f"To redo it, undo turn {subject.undone_by}." if subject.undone_by else "There is no need to retry."
        already = invalid("ALREADY_UNDONE", f"Turn {command.turn} is already undone.", hint)
        if not toggle.undone and subject.undone_by != named.id:
            raise already
        histories, undone = self._past.histories(toggle.turn)
        undone = undone | {toggle.turn} if toggle.undone else undone - {toggle.turn}
        kept = compensate(draft, toggle.turn, histories, undone)
        draft.routes = recalled_routes(draft, toggle.turn, histories, undone=toggle.undone)
        changes = draft.finish()
        # A turn may be undone once more, to remove what was kept for turns that have since been undone too.
        if not changes and toggle.undone and subject.undone_by:
            raise already
        # A turn that only reversed one that is now undone changes nothing, yet it must stop counting too.
        others = undone - {toggle.turn}
        if not changes and not kept and not any(e.turn in others for past in histories.values() for e in past):
            raise invalid(
                "NOTHING_CHANGED", f"Turn {command.turn} has left nothing to take back.", "There is no need to retry."
            )
        ids = [change.id for change in changes if change.authored()]
        answer: Record = {
            "ids": ids[:_LISTED],
            "changed": len(ids),
            "kept": [item._asdict() for item in kept[:_LISTED]],
        }
        if len(kept) > _LISTED:
            answer["moreKept"] = len(kept) - _LISTED
        reverted = (named.actor, subject.actor) if toggle.undone else (named.actor,)
        other = next((actor.label for actor in reverted if actor.key != self._request.actor.key), None)
        return _Effect("undone", changes, answer, toggle=toggle, reverts_other=other)

    def _event(self, effect: _Effect, turn: str | None, opens_turn: bool) -> Event:
        request, now = self._request, self._world.now()
        revision = self._canvas.revision + bool(effect.changes)
        return Event(
            FORMAT_VERSION,
            effect.type,
            self._now,
            request.actor,
            revision=revision if effect.changes else None,
            turn=turn,
            opens_turn=opens_turn,
            label=request.label,
            changes=effect.changes,
            tool=request.tool,
            arguments=request.arguments,
            outcome={"ok": True, "revision": revision, "turnId": turn, **effect.answer, **(request.report or {})},
            milliseconds=round((now - request.started) * 1000, 2),
            generated_ids=effect.generated,
            outside=request.outside,
            request_id=request.request_id,
            digest=request.digest,
            toggle=effect.toggle,
            view=request.view,
        )

    def _propose(
        self, command: Edit | Undo | Restore, turn: str, opens_turn: bool, effect: _Effect, losses: list[Change]
    ) -> Event:
        request, asks = self._request, self._request.asks or Ask()
        if len(self._state.proposals) >= MAX_PROPOSALS:
            reason = f"This call needs approval, and {MAX_PROPOSALS} proposals are waiting already."
            raise blocked("TOO_MANY_PROPOSALS", reason, "Ask a person to decide them.")
        undoes = effect.reverts_other and f"undo a turn by {effect.reverts_other}"
        summary = asks.summary or undoes or summary_of(self._canvas, effect.changes, losses)
        if isinstance(command, Restore):
            summary = f"go back to revision {command.revision}, and so {summary}"
        proposal_id = self._world.new_id(8)
        event = self._event(_Effect("proposed", [], {}, [proposal_id]), turn, opens_turn)
        event.view = None
        event.proposal = Proposal(
            proposal_id,
            request.actor,
            turn,
            request.tool,
            command,
            self._canvas.revision,
            effect.targets(),
            [change.id for change in losses],
            summary,
            request.label,
            asks.reason,
        )
        details = {"proposalId": proposal_id, "revision": self._canvas.revision, **(request.report or {})}
        details |= {} if isinstance(command, Undo) else {"turnId": turn}
        hint = "It waits as a proposal, in the editor and in `impasto proposals`. get_changes reports the decision."
        if request.asks is None:
            hint, details["requiredMaturity"] = f"{hint} An AUTONOMOUS agent needs no approval.", "AUTONOMOUS"
        reason = f"A person must approve this call, because it would {summary}. None of it has been done."
        event.outcome = blocked("APPROVAL_REQUIRED", reason, hint).envelope() | details
        return event

    def _settle_proposal(self, command: Decide) -> Event | Record:
        proposal = self._state.proposals.get(command.proposal)
        if proposal is None:
            reason = f"No proposal {quoted(command.proposal)} is waiting."
            raise invalid("UNKNOWN_PROPOSAL", reason, "Someone may have decided it already.")
        approver, event = self._request.actor, self._accepted(proposal) if command.accept else None
        if command.preview:
            records = self._after(event.changes[:_PREVIEWED] if event else [])
            return {"ok": True, "stale": event is None, "reason": proposal.reason, "records": records}
        if event is not None:
            event.decision = Decision(proposal.id, "accepted", approver)
        else:
            event = self._event(_Effect("decided", [], {}), None, opens_turn=False)
            event.decision = Decision(proposal.id, "stale" if command.accept else "rejected", approver)
        if event.decision.outcome == "stale":
            reason = "What this proposal was about has changed since, so it was dropped."
            event.outcome = blocked("STALE_PROPOSAL", reason, "The agent can propose it again.").envelope()
        event.outcome = {**(event.outcome or {}), "proposalId": proposal.id, "outcome": event.decision.outcome}
        return event

    def _after(self, changes: list[Change]) -> list[Record]:
        return [
            {"root": change.root, "id": change.id, "fields": change.applied_to(self._canvas.get(change.key))}
            for change in changes
        ]

    def _accepted(self, proposal: Proposal) -> Event | None:
        """The proposer's event, or None if the proposal is stale."""
        if any(self._canvas.origin(key).last_authored() > proposal.revision for key in proposal.targets):
            return None
        request = msgspec.structs.replace(self._request, actor=proposal.actor, label=proposal.label)
        proposer = Decider(self._state, self._past, self._world, request)
        try:
            effect = proposer._effect(proposal.command)
        except Refusal:
            return None
        if not set(effect.targets()) <= set(proposal.targets):
            return None
        turn = self._past.turn(proposal.turn)
        joins = turn is not None and turn.undone_by is None
        return proposer._event(effect, proposal.turn if joins else self._world.new_id(10), opens_turn=not joins)
