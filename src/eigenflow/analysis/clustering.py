"""`clusters`: segments of the rows on the kept components."""

from dataclasses import replace

import numpy as np

from eigenflow.analysis.target import group_codes
from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.clusters import Clusters, find_clusters
from eigenflow.maths.projection import Projection
from eigenflow.maths.sampling import sample_size
from eigenflow.tables.table import Block, Table


def fit_clusters(table: Table, projection: Projection, setting: int | str) -> Clusters:
    """Clusters from a sample, in the order of their sizes among all rows."""
    plain, weights = replace(projection, whiten=False, unit=1), table.weights()
    positions = table.fitted_sample(sample_size(len(table.columns), fewest=2000))
    # Block by block, so that a sparse table stays sparse.
    parts = (block.matrix(rows) for block, rows in table.locate(np.sort(positions)))
    scores = np.vstack([plain.scores(part) for part in parts])[np.argsort(np.argsort(positions))]
    count = setting if isinstance(setting, int) else None
    if count and count > len(np.unique(scores, axis=0)):
        raise EigenflowError(f"The rows are too few, or too much alike, for {count} `clusters`.")
    worth = table.timeline.effective_share if table.timeline else 1.0
    groups = group_codes(table)
    units = None if groups is None else groups[positions]
    own = None if weights is None else weights[positions]
    found = find_clusters(scores, own, units, count, worth)

    def sizes_in(block: Block) -> Array:
        return np.bincount(found.of(plain.scores(block.matrix())), minlength=len(found.centres))

    order = np.argsort(-sum(ordered_map(sizes_in, table.blocks)), kind="stable")
    return Clusters(found.centres[order], found.stability[order])
