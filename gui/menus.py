"""Every command, with its place in the menus and its shortcut."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from engine import METHODS
from engine.arrays import Indices
from engine.files.table import Kind
from engine.study.lesson import bundled_lessons
from engine.study.samples import samples
from engine.study.setup import Overlay
from engine.study.sheet import Mark
from gui.dialogs import GenerateDialog
from gui.files.preferences import recent_files
from gui.help import show_about, show_shortcuts
from gui.views.obstacles import obstacle_to
from gui.widgets import menu_text, plain_tip

if TYPE_CHECKING:
    from gui.window import MainWindow

Standard = QKeySequence.StandardKey
OVERLAYS = {
    Overlay.RESIDUALS: ("&Residual lines", "R"),
    Overlay.CONFIDENCE: ("95% &confidence band", "C"),
    Overlay.PREDICTION: ("95% pre&diction band", "Shift+C"),
    Overlay.INFLUENCE: ("&Influence map", "I"),
    Overlay.FAN: ("Fan of re&sampled fits", "V"),
    Overlay.TRUTH: ("&True curve", "T"),
    Overlay.PLAYER: ("RANSAC, step &by step", "S"),
    Overlay.GUESS: ("&Guess the line", "G"),
}


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._bench, self._document = window, window.bench, window.bench.document
        self._generating = window.bench.tasks.new("Generating", gives_way=False)
        self._states: list[Callable[[], None]] = []
        self.named: dict[str, QAction] = {}
        """By their text, without the marks for keys."""
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._data(bar.addMenu("&Data"))
        self._view(bar.addMenu("&View"))
        self._refilled(bar.addMenu("&Lessons"), self._lessons)
        self._help(bar.addMenu("&Help"))
        for signal in (
            self._document.changed,
            self._document.selection_changed,
            self._document.loaded,
            self._bench.appearance.changed,
        ):
            signal.connect(self._show_states)
        self._show_states()

    def _file(self, menu: QMenu) -> None:
        filing, exporting = self._window.filing, self._window.exporting
        self._add(menu, "&New", filing.new, Standard.New)
        self._add(menu, "&Open…", filing.ask_to_open, Standard.Open)
        self._refilled(menu.addMenu("Open &recent"), self._recent)
        self._add(menu, "Reading o&ptions…", filing.reconsider, enabled=lambda: filing.shows_source)
        menu.addSeparator()
        self._add(menu, "&Save", filing.save, Standard.Save)
        self._add(menu, "Save &as…", filing.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(menu, "Export &figure…", exporting.figure, "Ctrl+E")
        self._add(menu, "Export &table…", exporting.table, "Ctrl+Shift+E")
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _edit(self, menu: QMenu) -> None:
        document, history, exporting = self._document, self._document.history, self._window.exporting
        undo = self._add(menu, "&Undo", document.undo, Standard.Undo, history.canUndo)
        redo = self._add(menu, "&Redo", document.redo, Standard.Redo, history.canRedo)
        redo.setShortcuts(
            list(
                {
                    key.toString(): key
                    for key in (*redo.shortcuts(), QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z"))
                }.values()
            )
        )
        for action, verb, step in ((undo, "Undo", history.undoText), (redo, "Redo", history.redoText)):
            action.setIconText(verb)
            self._states.append(partial(_name_step, action, verb, step))
            self._window.toolbar.add(action, verb.lower(), with_text=False)
        menu.addSeparator()
        self._add(menu, "Copy &figure", exporting.copy_figure, "Ctrl+Shift+C")
        self._add(menu, "Copy as P&ython", exporting.copy_python, enabled=lambda: len(document.sheet) > 0)
        self._add(menu, "&Paste a table", self._window.filing.paste, Standard.Paste)
        menu.addSeparator()
        self._add(menu, "Select &all", lambda: document.select(self._living_rows()), Standard.SelectAll)
        delete = self._add(
            menu, "&Delete", partial(self._mark, "Delete {}", Mark.DELETED), None, self._has_selection
        )
        delete.setShortcuts([QKeySequence(Standard.Delete), QKeySequence("Backspace")])
        self._add(
            menu,
            "&Leave out of the fit",
            partial(self._mark, "Leave out {}", Mark.LEFT_OUT),
            "L",
            self._has_selection,
        )
        self._add(menu, "&Bring back", self._bring_back, "B")
        self._add(menu, "&Clear", lambda: document.mark("Clear {}", self._living_rows(), Mark.DELETED))
        menu.addSeparator()
        self._add(menu, "Cancel long &jobs", self._window.status.cancel_all, "Ctrl+.")
        menu.addMenu("&Tool").addActions(list(self._window.toolbar.tools.values()))

    def _data(self, menu: QMenu) -> None:
        self._add(
            menu,
            "&Generate…",
            lambda: GenerateDialog(self._window, self._bench, self._generating).open(),
            "Ctrl+G",
        )
        self._refilled(menu.addMenu("&Samples"), self._samples)
        self._refilled(menu.addMenu("&Name points by"), self._labels)

    def _view(self, menu: QMenu) -> None:
        canvas, document, appearance, window = (
            self._bench.canvas,
            self._document,
            self._bench.appearance,
            self._window,
        )
        window.toolbar.add(self._add(menu, "&Fit view", canvas.fit_view, "F"), "fit")
        self._add(menu, "Zoom in", partial(canvas.zoom, 2), Standard.ZoomIn)
        self._add(menu, "Zoom out", partial(canvas.zoom, -2), Standard.ZoomOut)
        menu.addSeparator()
        for overlay, (text, key) in OVERLAYS.items():
            self._switch(menu, text, partial(self._show, overlay), partial(self._is_shown, overlay), key)
        self._switch(menu, "&Pin the probe", window.pin.set, lambda: document.setup.probe is not None, "P")
        menu.addSeparator()
        methods = window.methods.toggleViewAction()
        methods.setShortcut("M")
        menu.addAction(methods)
        menu.addMenu("Pa&nels").addActions(list(window.drawer.switches.values()))
        self._add(menu, "Go to the canvas", canvas.setFocus, "F6")
        menu.addSeparator()
        self._switch(menu, "Dar&k", window.set_dark, lambda: appearance.theme.dark, "Ctrl+D")
        self._switch(menu, "Presentation &mode", window.present, lambda: appearance.theme.scale > 1, "F5")

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "&Shortcuts", partial(show_shortcuts, self._window), Standard.HelpContents)
        self._add(menu, "&About Regression Lab", partial(show_about, self._window))

    def _lessons(self, menu: QMenu) -> None:
        for title, path in bundled_lessons():
            menu.addAction(menu_text(title), partial(self._window.filing.open_safely, path))
        menu.addSeparator()
        menu.addAction("&Open a lesson file…", partial(self._window.filing.ask_to_open, "Lessons (*.toml)"))

    def _samples(self, menu: QMenu) -> None:
        menu.setToolTipsVisible(True)
        for sample in samples().values():
            menu.addAction(
                menu_text(sample.title), partial(self._window.filing.open_sample, sample)
            ).setToolTip(plain_tip(sample.summary))

    def _recent(self, menu: QMenu) -> None:
        menu.setToolTipsVisible(True)
        for path in recent_files():
            menu.addAction(menu_text(path.name), partial(self._window.filing.open_safely, path)).setToolTip(
                plain_tip(str(path))
            )
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)

    def _labels(self, menu: QMenu) -> None:
        document = self._document
        texts = {
            index: each.name
            for index, each in enumerate(document.sheet.table.columns)
            if each.kind is Kind.TEXT
        }
        for index, name in [(None, "Row number"), *texts.items()]:
            action = menu.addAction(
                menu_text(name[:60]), partial(document.update, replace(document.setup, label=index))
            )
            action.setCheckable(True)
            action.setChecked(index == document.setup.label)

    def _add(
        self,
        menu: QMenu,
        text: str,
        run: Callable[[], object],
        keys: str | QKeySequence.StandardKey | None = None,
        enabled: Callable[[], bool] | None = None,
    ) -> QAction:
        action = self.named[text.replace("&", "")] = menu.addAction(text)
        action.triggered.connect(lambda: run())
        if keys is not None:
            action.setShortcuts(
                [QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys)
            )
        if enabled:
            self._states.append(lambda: action.setEnabled(enabled()))
        return action

    def _switch(
        self, menu: QMenu, text: str, turn: Callable[[bool], None], is_on: Callable[[], bool], key: str
    ) -> None:
        action = self._add(menu, text, lambda: turn(not is_on()), key)
        action.setCheckable(True)
        self._states.append(lambda: action.setChecked(is_on()))

    @staticmethod
    def _refilled(menu: QMenu, fill: Callable[[QMenu], None]) -> None:
        """Fills the menu each time it opens. It starts with an entry, since macOS hides an empty menu."""
        menu.addAction("…")

        def refill() -> None:
            menu.clear()
            fill(menu)

        menu.aboutToShow.connect(refill)

    def _show_states(self) -> None:
        for show in self._states:
            show()

    def _is_shown(self, overlay: Overlay) -> bool:
        return overlay in self._document.setup.overlays

    def _show(self, overlay: Overlay, shown: bool) -> None:
        frame = self._bench.fitter.frame
        if shown and frame and (obstacle := obstacle_to(overlay, frame)):
            self._bench.canvas.told.emit(obstacle)
        self._document.show(overlay, shown)
        if shown and overlay is Overlay.PLAYER:
            setup = self._document.setup
            played = [name for name in (*reversed(setup.methods), *METHODS) if METHODS[name].has_trials]
            self._document.update(setup.focused_on(played[0]))

    def _has_selection(self) -> bool:
        return len(self._document.selection) > 0

    def _living_rows(self) -> Indices:
        return np.flatnonzero(~self._document.sheet.marked(Mark.DELETED))

    def _mark(self, text: str, mark: Mark) -> None:
        self._document.mark(text, self._document.selection, mark)

    def _bring_back(self) -> None:
        """The selected points or, if none of them is left out, all that are."""
        document = self._document
        any_selected = document.sheet.marked(Mark.LEFT_OUT)[document.selection].any()
        document.mark(
            "Bring back {}",
            document.selection if any_selected else self._living_rows(),
            Mark.LEFT_OUT,
            on=False,
        )


def _name_step(action: QAction, verb: str, step: Callable[[], str]) -> None:
    action.setText(f"&{verb} {step()[:1].lower()}{step()[1:]}".strip())
