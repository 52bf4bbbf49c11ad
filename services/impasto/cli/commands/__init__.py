"""Each module here adds commands. It imports what is slow to load only when one of them runs."""
