"""All that a document holds."""

import math
from dataclasses import dataclass, field

from engine.dataset import Dataset
from engine.errors import CannotRead
from engine.files.table import Kind, Table
from engine.methods import method_named
from engine.study.setup import Setup, View
from engine.study.sheet import Sheet
from engine.study.split import Split


@dataclass(frozen=True)
class Study:
    """One that comes from outside the program goes through `checked`."""

    sheet: Sheet
    setup: Setup = field(default_factory=Setup)
    view: View | None = None
    """None fits the view to the data."""

    @classmethod
    def of_table(cls, table: Table, title: str) -> "Study":
        return cls(Sheet.of(table, title), Setup.for_table(table))

    @property
    def dataset(self) -> Dataset:
        """The rows that the fits see."""
        return Split.of(self.sheet, self.setup.columns).data

    def checked(self) -> "Study":
        """This study, or a `Trouble` that names the part that makes no sense."""
        setup, chosen, kinds = self.setup, self.setup.columns, [c.kind for c in self.sheet.table.columns]
        used = (*chosen.x, chosen.y)
        if not all(index in range(len(kinds)) and kinds[index] is not Kind.TEXT for index in used):
            raise CannotRead("x and y must be columns of numbers or dates.")
        if not chosen.x or len(set(used)) < len(used):
            raise CannotRead("x and y must be different columns.")
        if setup.against not in (None, *chosen.x):
            raise CannotRead("The column along the canvas must be one of the x columns.")
        if setup.label not in (None, *(index for index, kind in enumerate(kinds) if kind is Kind.TEXT)):
            raise CannotRead("The labels must be a column of text.")
        if not 0 <= chosen.hold_out <= 0.9:
            raise CannotRead("The share held out must be from 0 to 0.9.")
        if len(set(setup.methods)) < len(setup.methods):
            raise CannotRead("A method is listed twice.")
        for name in (*setup.methods, *setup.parameters):
            method_named(name).settings(setup.parameters.get(name, {}))
        if not all(math.isfinite(v) and abs(v) < 1e150 for v in (setup.probe or 0, *(self.view or ()))):
            raise CannotRead("The view and the probe must be finite numbers.")
        if self.view and not (self.view.left < self.view.right and self.view.bottom < self.view.top):
            raise CannotRead("The view must give left, right, bottom and top, each pair rising.")
        return self
