"""Deployment files, and running their topology on one machine."""
