"""Scoped edits of an .excalidraw file in a project, each with a receipt."""
