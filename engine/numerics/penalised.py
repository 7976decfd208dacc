"""The small problem that ridge and lasso share: least ‖target − terms·w‖² plus a penalty on w.

It is made from the least-squares triangle, so only the first fit to a Dataset reads its rows.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from engine.arrays import EPSILON, Floats
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.numerics.least_squares import FLAT_NOTE, solve, triangle
from engine.numerics.linear import Basis, LinearModel, term_names
from engine.parameters import Settings
from engine.progress import checkpoint
from engine.result import Fit

Solver = TypeVar("Solver")

# What is left of a column, as a share of its length, when only rounding is left.
DUST = 1e-13
# Terms whose singular values stay within this ratio are independent beyond doubt.
CLEARLY_INDEPENDENT = 1e-3


class Problem:
    """Centring takes the intercept out, so it is never penalised. Weights w are in the penalty's units."""

    def __init__(self, basis: Basis, root: Floats, standardize: bool) -> None:
        self.rows = round(root[0, 0] ** 2)
        self.standardize = standardize
        self.root_basis = basis
        root = _with_constants_cleared(root)
        self.basis, self._change = _penalised_basis(basis, root, standardize)
        with np.errstate(all="ignore"):
            columns = root[:, :-1] @ self._change
            if basis.degree > 1 and standardize:
                # An even power of z is constant if x takes two values equally often.
                columns = _with_constants_cleared(columns, _rounding_of(self.basis))
            lengths = np.linalg.norm(columns[1:, 1:], axis=0)
        if not lengths.max() < 1e145:
            raise CannotFit("The powers of x are too large to penalise: lower the degree or standardize.")
        self.varies = lengths > 0
        self.units = np.where(self.varies, lengths / self.rows**0.5, 1.0)
        if not standardize:
            self.units = 1 / basis.scale if basis.degree == 1 else np.ones(basis.degree)
        self.terms: Floats = columns[1:-1, 1:] / self.units
        self.target: Floats = root[1:-1, -1]
        self.unreachable = float(root[-1, -1] ** 2)
        self._term_means, self._y_mean = columns[0, 1:] / root[0, 0], root[0, -1] / root[0, 0]
        self._solvers: dict[object, Any] = {}
        self._decompose(root, lengths)

    @classmethod
    def of(cls, data: Dataset, degree: int, standardize: bool) -> "Problem":
        basis = Basis.of(data, degree)
        root = data.cached(("triangle", degree), lambda: triangle(basis, data.x, data.y))
        return data.cached(("penalised", degree, standardize), lambda: cls(basis, root, standardize))

    @classmethod
    def under(cls, data: Dataset, settings: Settings) -> "Problem":
        """The problem that a method's settings stand for."""
        return cls.of(data, int(settings["degree"] or 1), bool(settings["standardize"]))

    @property
    def rank(self) -> int:
        """The number of independent terms."""
        return len(self.singular)

    def solver(self, make: Callable[["Problem"], Solver]) -> Solver:
        """`make(self)`, kept for the next fit."""
        if make not in self._solvers:
            self._solvers[make] = make(self)
        return self._solvers[make]

    def rss(self, weights: Floats) -> Floats:
        """For each row of `weights` (m, terms), or for the one set (terms,)."""
        return self.unreachable + np.square(self.target - weights @ self.terms.T).sum(axis=-1)

    def rss_on(self, root: Floats, weights: Floats) -> Floats:
        """The same, over other rows: those that `root`, a triangle in `root_basis`, stands for."""
        gaps = root[:, -1] - self._basis_weights(weights) @ (root[:, :-1] @ self._change).T
        return np.square(gaps).sum(axis=-1)

    def columns(self, x: Floats) -> Floats:
        """The centred and scaled terms at `x` (m, d), one to a column."""
        return (self.basis.design(x)[1:].T - self._term_means) / self.units

    def centred(self, y: Floats) -> Floats:
        return y - self.basis.level - self._y_mean

    def equations(self, weights: Floats) -> Floats:
        """The intercept and coefficients in the data's own units, for each row of `weights`."""
        with np.errstate(all="ignore"):
            equations = self._basis_weights(weights) @ self.basis.expansion().T
        equations[:, 0] += self.basis.level
        return equations

    def names(self, data: Dataset) -> list[str]:
        """Of the terms. z is the standardised x. A repeated name is numbered, so that each can be a key."""
        degree = self.basis.degree
        names: dict[str, None] = {}
        for position, name in enumerate(
            term_names(("z",) if degree > 1 and self.standardize else data.x_names, degree), 1
        ):
            while name in names:
                name += f" ({position})"
            names[name] = None
        return list(names)

    def fit(self, data: Dataset, weights: Floats, **parameters: float) -> Fit:
        return Fit(
            data=data,
            model=LinearModel(self.basis, self._basis_weights(weights)),
            parameters=parameters,
            notes=self._notes(),
            penalised_terms=dict(zip(self.names(data), weights.tolist(), strict=True)),
            known_rss=float(self.rss(weights)),
        )

    def _basis_weights(self, weights: Floats) -> Floats:
        slopes = weights / self.units
        return np.concatenate([(self._y_mean - slopes @ self._term_means)[..., None], slopes], axis=-1)

    def _decompose(self, root: Floats, lengths: Floats) -> None:
        """terms = left · diag(singular) · right, without the directions that are only rounding."""
        # With the longest column first, small singular values keep their digits whatever the units.
        order = np.argsort(-lengths / self.units, kind="stable")
        left, singular, right = np.linalg.svd(self.terms[:, order])
        checkpoint()
        # Anything smaller could not be squared.
        rank = int((singular > 1e-145).sum())
        if not singular[-1] > CLEARLY_INDEPENDENT * singular[0]:
            rank = min(rank, self.rows - 1, solve(self.root_basis, root, self.rows).rank - 1)
            if self.basis.degree > 1 and not self.standardize and rank:
                alike = np.linalg.svdvals(self.terms / np.where(self.varies, lengths, 1))
                if alike[rank - 1] < DUST * alike[0]:
                    raise CannotFit("The raw powers of x are too alike: lower the degree or standardize.")
        self.singular: Floats = singular[:rank]
        self.right: Floats = right[:rank, np.argsort(order)] * self.varies
        rotated = self.target @ left
        self.reach: Floats = rotated[:rank]
        """The target along each singular direction."""
        self.least_rss = self.unreachable + float(rotated[rank:] @ rotated[rank:])

    def _notes(self) -> tuple[str, ...]:
        size = len(self.target)
        if self.rank == size:
            return ()
        if self.rank == 0:
            return (FLAT_NOTE,)
        return (
            f"The terms are dependent: the rows settle only {self.rank + 1} of the {size + 1} coefficients, "
            "and the penalty chooses among the equally good fits.",
        )


def _rounding_of(basis: Basis) -> float:
    """Dust in the powers of z, whose centre is only the nearest number to the mean of x."""
    return min(DUST + 16 * EPSILON * float(abs(basis.centre[0]) / basis.scale[0]), 1e-3)


def _with_constants_cleared(root: Floats, dust: float = DUST) -> Floats:
    """Scaling must not blow the rounding of a constant column up into a predictor."""
    centred = np.square(root[1:]).sum(axis=0)
    root = root.copy()
    root[1:, centred < (dust * root[0]) ** 2] = 0
    return root


def _penalised_basis(basis: Basis, root: Floats, standardize: bool) -> tuple[Basis, Floats]:
    """The basis whose terms are penalised, and the matrix that makes its columns from those of `basis`."""
    if basis.degree == 1 or root[1, 1] == 0:
        return basis, np.eye(basis.size)
    centre, scale = np.zeros(1), np.ones(1)
    if standardize:
        centre = basis.centre + basis.scale * root[0, 1] / root[0, 0]
        scale = basis.scale * abs(root[1, 1] / root[0, 0])
    with np.errstate(all="ignore"):
        relative = replace(basis, centre=(centre - basis.centre) / basis.scale, scale=scale / basis.scale)
        return replace(basis, centre=centre, scale=scale), relative.expansion()
