"""Makes the README's pictures by working the real window."""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from tests.gui.driver import MOVE, PRESS, RELEASE, Driver, pixels_of

FOLDER = Path(__file__).parent
TOUR_WIDTH = 960


def picture(lab):
    return Image.fromarray(pixels_of(lab.settle().window.grab().toImage()).astype(np.uint8))


def tour(lab):
    """Yields how many milliseconds to show the window as it now stands."""
    rng = np.random.default_rng(4)
    for x in np.linspace(0.5, 9.5, 22):
        lab.click(x + rng.normal(0, 0.1), 1.5 + 0.6 * x + rng.normal(0, 0.3))
        yield 70
    lab.window.show_methods("ols", "ransac")
    lab.settle().tool("outlier")
    for place in ((1.2, 8.2), (2.1, 9), (8.9, 4.5)):
        lab.click(*place)
        yield 500
    lab.send(PRESS, lab.pixel(8.9, 4.5))
    for y in np.linspace(4.3, 0.7, 12):
        lab.send(MOVE, lab.pixel(8.9, y))
        yield 70
    lab.send(RELEASE, lab.pixel(8.9, 0.7))
    lab.keys("Esc")
    picture(lab).save(FOLDER / "window.png", optimize=True)
    yield 900
    player = lab.keys("S").window.player
    for _ in range(player.slider.maximum()):
        yield 650
        lab.press(player.step)
    yield 1200
    lab.generate("ols", "lwlr", shape="sine", size=90).tool("point")
    for x in np.linspace(1, 9, 26):
        lab.hover(x, 8.9)
        yield 110


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["REGRESSION_LAB_HOME"] = home
        app, frames, durations = QApplication([]), [], []
        lab = Driver()
        for milliseconds in tour(lab):
            shot = picture(lab)
            frames.append(
                shot.resize((TOUR_WIDTH, TOUR_WIDTH * shot.height // shot.width), Image.Resampling.LANCZOS)
            )
            durations.append(milliseconds)
        lab.close()
        app.quit()
    # One palette for all the frames lets the file store only what changes between them.
    palette = Image.fromarray(np.vstack(frames[::6])).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=50)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(FOLDER / "tour.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
