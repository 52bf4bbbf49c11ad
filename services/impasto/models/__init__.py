"""The language models that the owner has set up: their settings, their keys, and asking them."""
