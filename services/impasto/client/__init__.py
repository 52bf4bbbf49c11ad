"""Talking to a server from Python. Importing this loads no server code."""
