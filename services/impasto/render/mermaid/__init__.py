"""Mermaid: flowcharts and mindmaps as elements, and any diagram as a picture. This runs in a worker process."""
