"""The `present` toolset: a running agent shows a person its results, and asks them for input."""
