"""Bound arrows' routes. They are derived (rule P6), so nothing here raises, and all of it keeps to a budget."""
