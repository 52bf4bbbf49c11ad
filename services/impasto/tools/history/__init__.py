"""The `history` toolset: looking through a canvas's past, and going back to it."""
