"""The pure core. It does no I/O and is handed its ids and its text measurer."""
