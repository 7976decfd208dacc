"""Why a view may have nothing to show."""

from engine.study.setup import Overlay
from gui.canvas.frame import Frame


def obstacle_to(overlay: Overlay, frame: Frame) -> str | None:
    """Why an overlay that is switched on shows nothing just now."""
    if overlay is Overlay.TRUTH and frame.request.snapshot.recipe is None:
        return "The true curve is known only for generated data."
    if overlay is Overlay.INFLUENCE and not frame.projection.is_whole:
        return "The influence map needs a single x column."
    if overlay not in (Overlay.RESIDUALS, Overlay.PLAYER, Overlay.GUESS) and frame.projection.axis is None:
        return "That is drawn against one predictor: choose one in the toolbar."
    if overlay in (Overlay.CONFIDENCE, Overlay.PREDICTION) and not any(
        fit.inference for fit in frame.fits.values()
    ):
        return "Bands need a least-squares fit."
    return None
