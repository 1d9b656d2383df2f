"""Analysed columns that look like codes or weights, and labels under which rows repeat."""

import re

import numpy as np

from eigenflow.base.names import words_of
from eigenflow.maths.anova import sums_by_unit
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments
from eigenflow.maths.sampling import sample_size
from eigenflow.maths.scaling import Scaling
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.tables.table import Table

MOST_COLUMNS = 300  # among more columns of whole numbers, a few codes make no difference
CODE_WORDS = {"code", "zip", "postcode", "zipcode", "fips", "type", "class", "category", "group"}
CODE_WORDS |= {"region", "state", "county", "site", "batch", "sex", "gender", "race", "species"}
CODE_WORDS |= {"subject", "study", "school", "cluster", "stratum", "strata", "psu", "country"}
CODE_WORDS |= {"judge", "panelist", "panellist", "assessor", "rater", "session", "replicate", "rep"}
CODE_WORDS |= {"block", "plot", "trial", "wave", "patient", "participant", "household", "district"}
_WORD_IN_ID = re.compile(r"(ac|lip|hum|pa|val|[lq]u|sol|[rn]o|rap|br|gr|morb|cov|^[abkm])id$")
FEWEST_BALANCED = 20
_WEIGHT = re.compile(
    r"(sampl\w*|survey|design|final|person|case|post\w*|p|pw|f|fnl)_?(weight|wgt|wg?ht|wt)s?"
    r"|wgt|pw|wtss\w*|(per|hh)wt"
)
FEWEST_GROUPS = 8
# The share of the columns' variance that lies between the groups, where the target is one value
# in each group, and where it is not.
ALIKE, NEARLY_EQUAL = 0.5, 0.9


def _is_short_count(column: Array, must_be_balanced: bool) -> bool:
    """Whether the values run from 1 and repeat. A design's numbers all come equally often."""
    values, counts = np.unique(column, return_counts=True)
    if not np.array_equal(values, np.arange(len(values)) + 1) or counts.min() < 2:
        return False
    is_balanced = not np.ptp(counts) and len(column) >= FEWEST_BALANCED
    return is_balanced or (3 <= len(values) <= 12 and not must_be_balanced)


def _is_named_like_a_code(name: str) -> bool:
    last = "".join(words_of(name)[-1:])
    return last in CODE_WORDS or (last.endswith("id") and not _WORD_IN_ID.search(last))


def _are_dates(column: Array) -> bool:
    """Whether whole numbers could all be a spreadsheet's numbers for the days of 1990 to 2035."""
    return bool(column.min() >= 32_874 and column.max() < 49_675)


def code_columns(table: Table) -> list[str]:
    """The analysed columns that look like codes.

    They hold whole numbers, and have a telling name or run from 1 among columns that do not.
    """
    size = sample_size(len(table.columns), cost=4, fewest=60)
    sample = table.take(table.sample(size))
    whole = np.flatnonzero(np.all((np.rint(sample) == sample) | np.isnan(sample), axis=0))
    if len(whole) > MOST_COLUMNS:
        return []
    known = {table.columns[j]: sample[~np.isnan(sample[:, j]), j] for j in whole}
    known = {name: column for name, column in known.items() if len(column) and np.ptp(column)}
    are_common = sum(len(np.unique(c)) <= 12 for c in known.values()) > len(table.columns) / 3
    return [
        name
        for name, column in known.items()
        if _is_named_like_a_code(name) or _is_short_count(column, are_common) or _are_dates(column)
    ]


def labelled_columns(table: Table, file: ParsedFile) -> dict[str, str]:
    """The analysed codes that a file labels but does not call ordinal, with their ends' labels."""
    found = {}
    for name in table.columns if file.value_labels else ():
        labels = sorted(file.value_labels.get(name, {}).items(), key=lambda own: float(own[0]))
        labels = [own for own in labels if file.style.of(name).recode.get(own[0], 0) is not None]
        if len(labels) > 2 and name not in file.ordinal:
            found[name] = " to ".join(" = ".join(labels[end]) for end in (0, -1))
    return found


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
    sums, counts = sums_by_unit(standardized, codes), np.bincount(codes)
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
