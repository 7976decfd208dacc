"""Teaching views that are laid over the canvas on request."""
