"""Scoped edits of an .excalidraw file. Nothing here touches a disk."""
