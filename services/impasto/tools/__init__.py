"""The tools. Importing a toolset's package registers them."""

from impasto.tools import core

__all__ = ["core"]
