"""The docks beside and below the canvas."""
