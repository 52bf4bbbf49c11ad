"""Keeping what is stored: bundles, backups, verifying and erasing."""

from impasto.canvas.refusal import Refusal, invalid

WIPE_MARK = "wipe-at-start"
"""A file of the data folder: the stores' files may still hold bytes of something erased."""
UPLOAD_PREFIX = ".bundle-"
"""Of the data folder's files that hold a bundle while it is being opened."""
ERASED = "erased"
"""A key of the settings that each erasure changes, so that a backup can tell that it has been overtaken by one."""
ERASING = "erasing."
"""With a canvas's id, a key of the settings for as long as its erasure is unfinished."""
MAX_BUNDLE_BYTES = 2 * 2**30


def bundle_too_large() -> Refusal:
    return invalid("TOO_LARGE", "A bundle can be at most 2 GiB.", "Move a larger canvas with a backup.")
