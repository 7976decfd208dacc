"""Drawing that every plot shares: axes, lines, and points as markers or as a density image."""
