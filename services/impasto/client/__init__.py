"""The Python SDK. Importing this loads no server code. docs/python.md describes it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from impasto.client.answers import Answer, Refused
    from impasto.client.clients import AsyncCanvas, AsyncClient, Canvas, Client
    from impasto.client.turns import Turn

__all__ = ["Answer", "AsyncCanvas", "AsyncClient", "Canvas", "Client", "Refused", "Turn"]


def __getattr__(name: str) -> Any:
    """The command line and the server use other modules of this package, and need not wait for these to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"Answer": "answers", "Refused": "answers", "Turn": "turns"}.get(name, "clients")
    return getattr(import_module(f"{__name__}.{module}"), name)
