"""Keeps a copy of unsaved work on disk, and offers back one that a crash or a kill left behind."""

import secrets
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.files.document import SUFFIX, open_document, save_document
from engine.study.study import Study
from gui.bench import Bench
from gui.files.filing import Filing
from gui.files.preferences import home
from gui.notice import Notice

SOONEST_MS, LATEST_MS = 700, 30_000
CELLS_PER_MS = 500
"""Larger tables are copied less often."""


class Recovery(QObject):
    """Each window has its own copy, and holds a lock on it for as long as its process lives."""

    def __init__(self, parent: QObject, bench: Bench, filing: Filing, notice: Notice) -> None:
        super().__init__(parent)
        self._document, self._filing, self._notice = bench.document, filing, notice
        self._folder = home() / "unsaved"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        self.path = self._folder / f"{secrets.token_hex(8)}{SUFFIX}"
        self._lock = _locked(self.path)
        self._offered: QLockFile | None = None
        self._warned = False
        self._task = bench.tasks.new("")
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._keep)
        bench.document.changed.connect(self._schedule)
        bench.document.saved.connect(self._keep)
        for lock in self._folder.glob("*.lock"):
            # Taking a dead window's lock, and letting it go, removes it.
            _locked(lock.with_suffix(""))
        if not list(self._folder.glob("*.lock"))[1:]:
            # With no other window alive, a half-written copy can only be a dead one's.
            for draft in self._folder.glob(".*.part"):
                _remove(draft)
        self._offer()

    def close(self) -> None:
        """The user has saved the work, or let it go."""
        self._timer.stop()
        self._task.stop()
        self._task.join(0.1)
        _remove(self.path)
        for lock in filter(None, (self._lock, self._offered)):
            lock.unlock()

    def _schedule(self) -> None:
        sheet = self._document.sheet
        if not self._timer.isActive():
            self._timer.start(
                min(LATEST_MS, SOONEST_MS + len(sheet) * len(sheet.table.columns) // CELLS_PER_MS)
            )

    def _keep(self) -> None:
        if self._document.in_gesture or (self._task.busy and self._document.modified):
            self._schedule()
        elif self._document.modified:
            study = self._document.study
            named = replace(study, sheet=replace(study.sheet, title=self._filing.name))
            self._task.start(partial(save_document, self.path, named), _ignore, self._warn)
        else:
            self._task.start(partial(_remove, self.path), _ignore)

    def _warn(self, reason: str) -> None:
        if not self._warned and self._notice.isHidden():
            self._warned = True
            self._notice.warn(f"Unsaved work would not survive a crash, so save often. {reason}")

    def _offer(self) -> None:
        self._notice.hide()
        if self._offered:
            self._offered.unlock()
        for path in self._folder.glob(f"*{SUFFIX}"):
            self._offered = _locked(path)
            if self._offered and path.exists():
                when = time.strftime("%d %B at %H:%M", time.localtime(path.stat().st_mtime))
                actions = {"Restore": partial(self._read, path), "Discard": partial(self._discard, path)}
                self._notice.tell(
                    f"Regression Lab did not close properly on {when}. Your unsaved work was kept.", actions
                )
                return

    def _read(self, path: Path) -> None:
        def ask(study: Study) -> None:
            self._filing.unless_unsaved(partial(self._restore, path, study))

        def refuse(reason: str) -> None:
            self._notice.tell(reason, {"Discard": partial(self._discard, path)}, trouble=True)

        self._filing.reading.start(partial(open_document, path), ask, refuse)

    def _restore(self, path: Path, study: Study) -> None:
        self._task.stop()
        self._document.load(study, unsaved=True)
        with suppress(OSError):
            path.replace(self.path)
        self._offer()

    def _discard(self, path: Path) -> None:
        _remove(path)
        self._offer()


def _locked(path: Path) -> QLockFile | None:
    """The lock on a copy, unless a living window holds it."""
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _ignore(nothing: None) -> None:
    pass
