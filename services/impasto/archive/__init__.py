"""Keeping what is stored: bundles, backups, verifying and erasing."""

WIPE_MARK = "wipe-at-start"
"""A file of the data folder: the stores' files may still hold bytes of something erased."""
UPLOAD_PREFIX = ".bundle-"
"""Of the data folder's files that hold a bundle while it is being opened."""
ERASED = "erased"
"""A key of the settings that each erasure changes, so that a backup can tell that it has been overtaken by one."""
