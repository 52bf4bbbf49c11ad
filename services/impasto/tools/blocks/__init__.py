"""The toolset `blocks`: posts, cards and slides, built from blocks on a canvas of fixed size."""
