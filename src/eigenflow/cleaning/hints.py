"""Analysed columns that look like codes or weights, and labels under which rows repeat."""

import re

import numpy as np

from eigenflow.base.names import words_of
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments
from eigenflow.maths.sampling import sample_size
from eigenflow.maths.scaling import Scaling
from eigenflow.tables.table import Table

MOST_COLUMNS = 300  # among more columns of whole numbers, a few codes make no difference
CODE_WORDS = {"code", "zip", "postcode", "zipcode", "fips", "type", "class", "category", "group"}
CODE_WORDS |= {"region", "state", "county", "site", "batch", "sex", "gender", "race", "species"}
CODE_WORDS |= {"subject", "study", "school", "cluster", "stratum", "strata", "psu", "country"}
_WEIGHT = re.compile(
    r"(sampl\w*|survey|design|final|person|case|post\w*|p|pw|f|fnl)_?(weight|wgt|wg?ht|wt)s?"
    r"|wgt|pw|wtss\w*|(per|hh)wt"
)
FEWEST_GROUPS = 8
# The share of the columns' variance that lies between the groups, where the target is one value
# in each group, and where it is not.
ALIKE, NEARLY_EQUAL = 0.5, 0.9


def _is_short_count(column: Array) -> bool:
    values, counts = np.unique(column, return_counts=True)
    is_run = np.array_equal(values, np.arange(len(values)) + 1)
    return is_run and 3 <= len(values) <= 12 and int(counts.min()) > 1


def code_columns(table: Table, sample: Array) -> list[str]:
    """The analysed columns that look like codes.

    They hold whole numbers, and have a telling name or run from 1 among columns that do not.
    """
    whole = np.flatnonzero(np.all((np.rint(sample) == sample) | np.isnan(sample), axis=0))
    if len(whole) > MOST_COLUMNS:
        return []
    known = {table.columns[j]: sample[~np.isnan(sample[:, j]), j] for j in whole}
    known = {name: column for name, column in known.items() if len(column) and np.ptp(column)}
    are_rare = sum(len(np.unique(c)) <= 12 for c in known.values()) <= len(table.columns) / 3
    return [
        name
        for name, column in known.items()
        if CODE_WORDS & set(words_of(name)[-1:]) or (are_rare and _is_short_count(column))
    ]


def weight_columns(table: Table, moments: Moments) -> list[str]:
    """The analysed columns whose names suggest sampling weights.

    A plain "weight" is as often a body's, unless it averages 1.
    """

    def is_weight(name: str, mean: float) -> bool:
        joined = "_".join(words_of(name))
        if len(joined) < 4 and joined != name.lower():  # PW2 is more likely one of a series
            return False
        return bool(_WEIGHT.fullmatch(joined)) or (
            joined in ("weight", "wt") and abs(mean - 1) < 0.05
        )

    means = moments.mean.tolist()
    return [
        n
        for n, mean in zip(table.columns, means, strict=True)
        if "w" in n.lower() and is_weight(n, mean)
    ]


def _between_share(codes: Array, standardized: Array) -> float:
    """The between-group share of all columns' variance, less what chance would put there."""
    order, counts = np.argsort(codes, kind="stable"), np.bincount(codes)
    sums = np.add.reduceat(standardized[order], np.cumsum(counts) - counts)
    total = np.sum(standardized**2)
    within = total - np.sum(sums**2 / counts[:, None])
    return 1 - within / (len(codes) - len(counts)) / (total / (len(codes) - 1))


def find_groups(table: Table, moments: Moments) -> str | None:
    """The label whose rows are most like replicates, judged on the table's first rows."""
    import polars as pl

    size = min(table.rows, sample_size(len(table.columns), cost=2, fewest=60))
    heads = [table.labels_of(block) for block, _ in table.locate(np.arange(size))]
    labels = {name: pl.concat([head[name] for head in heads]).head(size) for name in heads[0]}
    target = labels.pop(table.target or "", None)
    fewest = max(FEWEST_GROUPS, 2 * len(table.classes) + 1)
    candidates = {
        name: column.rank("dense").to_numpy().astype(int) - 1
        for name, column in labels.items()
        if not column.has_nulls() and fewest <= column.n_unique() <= size / 1.5
    }
    scaling = Scaling.of(moments, table.precision, True)
    if not candidates or not scaling.varies.any():
        return None
    rows = scaling.standardized(table.take(np.arange(size)))
    rows -= rows.mean(axis=0)
    found = {}
    for name, codes in candidates.items():
        pairs = (
            pl.DataFrame({"group": codes, "target": target}).n_unique() if target is not None else 0
        )
        shares_target = 0 < pairs <= 1.05 * (codes.max() + 1)
        # Without a target to tell them apart, a few large groups are classes, not replicates.
        is_small = size / (codes.max() + 1) <= 12
        share = _between_share(codes, rows)
        if share >= ALIKE if shares_target else is_small and share >= NEARLY_EQUAL:
            found[name] = share
    return max(found, key=found.__getitem__, default=None)
