"""Arithmetic on pairs (high, low) of float arrays, whose sum carries about 32 digits.

`longdouble` would not do: it is plain double on Windows and on Apple silicon.
"""

from fractions import Fraction

import numpy as np

from engine.arrays import Floats

Pair = tuple[Floats, Floats]


def exact_sum(a: Floats, b: Floats) -> Pair:
    """Knuth's two-sum."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def add(a: Pair, b: Pair) -> Pair:
    high, low = exact_sum(a[0], b[0])
    return exact_sum(high, low + a[1] + b[1])


def multiply(a: Pair, b: Pair) -> Pair:
    """Dekker's product."""
    high = a[0] * b[0]
    (a_top, a_rest), (b_top, b_rest) = _halves(a[0]), _halves(b[0])
    low = ((a_top * b_top - high) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest
    return high, low + (a[0] * b[1] + a[1] * b[0])


def total(values: Pair) -> Fraction:
    high, low = values
    result = Fraction(0)
    for _ in range(2):
        # Rounded to a grid this coarse, the values add up without error.
        grid = np.ldexp(1.0, np.frexp(np.abs(high).max() * len(high))[1] + 1)
        rounded = (high + grid) - grid
        result += Fraction(rounded.sum())
        high = high - rounded
    return result + Fraction((high + low).sum())


def from_fraction(value: Fraction) -> Pair:
    high = float(value)
    return np.array(high), np.array(float(value - Fraction(high)))


def _halves(values: Floats) -> Pair:
    spread = values * (2.0**27 + 1)
    top = spread - (spread - values)
    return top, values - top
