"""Measuring text, and drawing pages as SVG, PNG, JPEG and PDF."""
