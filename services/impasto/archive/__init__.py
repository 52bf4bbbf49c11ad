"""Keeping what is stored: bundles, backups, verifying and erasing."""

WIPE_MARK = "wipe-at-start"
"""A file of the data folder: the stores' files may still hold bytes of something erased."""
