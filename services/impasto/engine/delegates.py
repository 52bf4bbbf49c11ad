"""An agent that a person runs from their own browser."""

from dataclasses import replace

from impasto.engine.rights import Caller, Role


def agent_for(person: Caller, name: str, canvas: str) -> Caller:
    """It reaches one canvas, which the person must be known to reach, and is never more than SUPERVISED (rule A9)."""
    if person.kind == "agent":
        return replace(person, canvas=canvas)
    role: Role = "viewer" if person.role == "viewer" else "editor"
    issuers = (person.user, *person.issuers)
    return Caller(person.token, person.user, name, "agent", role, "SUPERVISED", canvas, issuers)
