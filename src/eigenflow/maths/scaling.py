"""Centres and scales, and which columns are constant."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments

# The relative error that a value may carry from its storage and a few steps of arithmetic.
DOUBLE_PRECISION = 4 * float(np.finfo(np.float64).eps)
SINGLE_PRECISION = float(np.finfo(np.float32).eps)
# Whole numbers past this have a base taken off, in integer arithmetic, before they become floats.
LARGE_INTEGER = 2**47
# Squares of values outside this range leave float64.
SMALLEST, LARGEST = 1e-140, 1e140
MOST_NOISE = 0.001  # a column that barely varies may not explain away real differences
SMALL_OFFSET = 1000  # in standard deviations


@dataclass(frozen=True)
class Scaling:
    """The centre and scale of every column, constant ones included."""

    rows: int  # those with any weight. They bound the rank
    effective_rows: float  # what tests and noise levels count
    origin: Array
    offset: Array
    deviation: Array
    resolution: Array  # the size of rounding error at the column's magnitude
    scale: bool
    spread: Array | float = 1.0  # the deviation that scaling gives a column

    @classmethod
    def of(cls, moments: Moments, precision: Array | float, scale: bool) -> Scaling:
        deviation = np.sqrt(moments.variance)
        resolution = precision * np.hypot(moments.mean, deviation)
        centre = moments.origin, moments.offset
        return cls(moments.rows, moments.effective_rows, *centre, deviation, resolution, scale)

    @cached_property
    def mean(self) -> Array:
        return self.origin + self.offset

    @cached_property
    def varies(self) -> Array:
        """For each column, whether it varies by more than floating-point error."""
        return self.deviation > self.resolution

    @cached_property
    def active(self) -> Array:
        """Positions of the columns that are not constant."""
        return np.flatnonzero(self.varies)

    @cached_property
    def near_zero(self) -> bool:
        """Whether shortcuts in centring are safe: they then cost under 3 of the 16 digits."""
        return bool(np.all((np.abs(self.mean) <= SMALL_OFFSET * self.deviation)[self.active]))

    @cached_property
    def divisor(self) -> Array:
        """What each centred column is divided by: 1 if it is unscaled or constant."""
        return np.where(self.varies & self.scale, self.deviation / self.spread, 1.0)

    @property
    def variances(self) -> Array:
        """The diagonal of the matrix that is decomposed."""
        return (self.deviation / self.divisor)[self.active] ** 2

    @property
    def noise(self) -> Array:
        """The share of each active column's variance that may be floating-point error."""
        return np.minimum(
            (self.resolution[self.active] / self.deviation[self.active]) ** 2, MOST_NOISE
        )

    def factors(self, scale: bool) -> Array:
        """Multipliers for centred columns: zero for the constant ones."""
        return self.varies / np.where(self.varies & scale, self.deviation / self.spread, 1.0)

    def centred(self, block: Array, columns: slice | Array = slice(None)) -> Array:
        if self.near_zero:
            return block[:, columns] - self.mean[columns]
        centred = block[:, columns] - self.origin[columns]
        centred -= self.offset[columns]
        return centred

    def standardized(self, block: Array) -> Array:
        """The block as z-scores whatever `scale` says, with constant columns at zero."""
        centred = self.centred(block)
        centred *= self.factors(True)
        return centred


def out_of_range(mean: Array, deviation: Array) -> Array:
    """The columns whose squares would overflow, or vanish and pass for constant."""
    size = np.hypot(mean, deviation)
    return np.flatnonzero(~(size < LARGEST) | ((size > 0) & (size < SMALLEST)))
