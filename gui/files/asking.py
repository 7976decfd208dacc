"""Asking the user for a path."""

import re
from collections.abc import Container
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from gui.files.preferences import recent_files


def path_to_open(parent: QWidget, title: str, filters: list[str]) -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(
        parent, title, str(_folder()), ";;".join([*filters, "All files (*)"])
    )
    return Path(chosen) if chosen else None


def path_to_write(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` maps each suffix to its name. The dialog adds the suffix, and asks before replacing."""
    suffixes = {f"{name} (*.{suffix})": suffix for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, str(_folder()), acceptMode=QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(re.sub(r"[^\w -]+", "-", stem))
    chosen = _with_known_suffix(dialog, kinds)
    dialog.deleteLater()
    return chosen


def _with_known_suffix(dialog: QFileDialog, suffixes: Container[str]) -> Path | None:
    """Qt takes "trial 1.2" or "data.tsv" to have its suffix already."""
    while dialog.exec():
        typed = Path(dialog.selectedFiles()[0])
        if typed.suffix.lower()[1:] in suffixes:
            return typed
        completed = typed.with_name(f"{typed.name}.{dialog.defaultSuffix()}")
        if not completed.exists():
            return completed
        dialog.selectFile(str(completed))
    return None


def _folder() -> Path:
    return next((path.parent for path in recent_files()), Path.cwd())
