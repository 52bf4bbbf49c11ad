"""The components that an agent presents: cards that are laid out once, here, for pictures and for the editor."""
