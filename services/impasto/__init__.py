"""Impasto: a self-hosted canvas that agents and people edit together."""

__version__ = "0.1.0"
