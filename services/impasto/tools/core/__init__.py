"""The default toolset."""

from impasto.tools.core import canvases, discovery, editing, history, pictures, reading

__all__ = ["canvases", "discovery", "editing", "history", "pictures", "reading"]
