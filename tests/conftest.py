import os

from hypothesis import settings

pytest_plugins = ["tests.gui.fixtures"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")
