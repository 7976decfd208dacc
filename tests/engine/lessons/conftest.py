from dataclasses import dataclass, replace

import numpy as np
import pytest

import engine
from engine.analysis.scores import score
from engine.analysis.tuning import tune
from engine.analysis.variability import fan
from engine.methods import method_named
from engine.study.edits import Append, SetMarks, SetValues
from engine.study.lesson import Step, bundled_lessons, open_lesson
from engine.study.sheet import Mark
from engine.study.split import Split


@dataclass(frozen=True)
class Scene:
    """A lesson's step, and what a student can do to it. Rows count from 0."""

    step: Step

    @property
    def setup(self):
        return self.step.study.setup

    @property
    def sheet(self):
        return self.step.study.sheet

    @property
    def data(self):
        return self.step.study.dataset

    @property
    def x(self):
        return self.data.x[:, 0]

    @property
    def y(self):
        return self.data.y

    @property
    def planted(self):
        return self.sheet.marked(Mark.PLANTED)[self.data.rows]

    @property
    def grid(self):
        return np.linspace(self.x.min(), self.x.max(), 400)

    def given(self, method):
        return self.setup.given(method, self.data)

    def fit(self, method, **changed):
        return engine.fit(method, self.data, **self.given(method) | changed)

    def slope(self, method, **changed):
        return self.fit(method, **changed).coefficients[0]

    def at(self, method, x, **changed):
        return self.fit(method, **changed).predict([x])[0]

    def curve(self, method, **changed):
        return self.fit(method, **changed).predict(self.grid)

    def off_truth(self, method, **changed):
        """The RMS distance from the true curve, across the honest points' range."""
        grid = np.linspace(self.x[~self.planted].min(), self.x[~self.planted].max(), 400)[:, None]
        gaps = self.fit(method, **changed).predict(grid) - self.sheet.recipe.truth(grid)
        return np.sqrt(np.mean(gaps**2))

    def held_out_error(self, method, **changed):
        return score(self.fit(method, **changed), Split.of(self.sheet, self.setup.columns).held_out).test_rmse

    def tuning(self):
        return tune(self.setup.focus, self.data, self.step.tune, **self.given(self.setup.focus))

    def fan(self, method, **changed):
        return fan(method, self.data, self.grid, **self.given(method) | changed)

    def slider(self, method, name):
        declared = method_named(method)
        return declared.parameter(name).range_for(self.data, declared.settings(self.given(method)))

    def adding(self, *points):
        return self._edited(Append(self._cells(points)))

    def moving(self, row, x, y):
        return self._edited(SetValues(np.array([row]), self._cells([(x, y)])))

    def without(self, rows):
        return self._edited(SetMarks.switching(self.sheet, rows, Mark.LEFT_OUT))

    def _cells(self, points):
        x, y = np.array(points, dtype=float).T
        return {self.setup.columns.x[0]: x, self.setup.columns.y: y}

    def _edited(self, edit):
        study = replace(self.step.study, sheet=edit.apply(self.sheet)[0])
        return Scene(replace(self.step, study=study))


@pytest.fixture(scope="session")
def lessons():
    return [open_lesson(path) for _, path in bundled_lessons()]


@pytest.fixture(scope="session")
def scenes(lessons):
    """Every bundled step, by its title."""
    return {step.title: Scene(step) for lesson in lessons for step in lesson.steps}
