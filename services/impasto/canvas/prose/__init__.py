"""Laying out Markdown as marks."""
