"""The hand-drawn look."""
