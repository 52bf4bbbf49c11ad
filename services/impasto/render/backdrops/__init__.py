"""What a design has behind its elements. Each is drawn once, as SVG, for the client and for pictures alike."""
