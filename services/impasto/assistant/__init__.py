"""The built-in assistant: a model that works on a canvas through the tools, for the person who asks."""
