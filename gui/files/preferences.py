"""What is remembered between runs."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

MOST_RECENT = 10


def home() -> Path:
    """The folder of the settings and of unsaved work."""
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("REGRESSION_LAB_HOME") or Path(data, "regression-lab"))


def settings() -> QSettings:
    return QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    stored = settings().value("recent", [], list)
    return [Path(path) for path in stored] if isinstance(stored, list) else []


def remember_file(path: Path) -> None:
    paths = [path.absolute(), *(other for other in recent_files() if other != path.absolute())]
    settings().setValue("recent", [str(each) for each in paths[:MOST_RECENT]])
