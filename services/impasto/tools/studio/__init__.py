"""The studio toolset: a page is a composition that plays, and an element's id is its handle."""
