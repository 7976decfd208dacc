"""The main plot: what the worker prepares for it, how that is drawn, and the gestures on it."""
