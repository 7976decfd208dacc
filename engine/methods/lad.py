"""Least absolute deviations."""

import numpy as np

from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.panel import Panel
from engine.numerics.simplex import least_absolute
from engine.parameters import DEGREE
from engine.result import Fit


@np.errstate(all="ignore")
def compute(data: Dataset, *, degree: int) -> Fit:
    panel = Panel.of(data, degree, most_rows=2000, resistant=False).whole(data)
    return Fit(data=data, model=panel.model(least_absolute(panel)), notes=panel.notes)


METHOD = Method(
    name="lad",
    title="Least absolute deviations",
    group=Group.ROBUST,
    rank=8,
    summary="Makes the plain vertical gaps as small as possible, "
    "so a far point pulls no harder than a near one.",
    formula="minimise Σ |y − ŷ|",
    parameters=(DEGREE,),
    compute=compute,
)
