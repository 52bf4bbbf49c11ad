"""Arranging boxes by how they are connected. It works on a plain graph, and knows nothing of elements."""
