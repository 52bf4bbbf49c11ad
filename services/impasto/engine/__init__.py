"""The writer of a canvas: the one pipeline that checks, decides, appends and publishes."""
