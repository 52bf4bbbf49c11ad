"""The tools. Importing a toolset's package registers them."""

from impasto.tools import comments, core

__all__ = ["comments", "core"]
