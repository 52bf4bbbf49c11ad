"""HTML blocks: their controls, the page that a frame shows, and Chromium."""
