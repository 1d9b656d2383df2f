"""Stage: the centred cross-products of a tall table, or the Gram matrix of a wide one."""

from pathlib import Path

import numpy as np

from eigenflow import progress, storage
from eigenflow.maths.moments import Moments, merged, streamed_moments
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import gram_matrix
from eigenflow.table import Table


def _moments(table: Table) -> Moments:
    runs = list(table.runs())
    tracked = progress.track(runs, len(runs), "cross-products")
    return streamed_moments(table.stacked, tracked, len(table.columns))


def accumulate(table: Table, part: int, path: Path) -> None:
    """One file's moments. The output is empty if the table is wide or the file has no row left."""
    own = table.of_part(part)
    if table.is_wide or not own.blocks:
        path.touch()
    else:
        storage.save_arrays(path, _moments(own))


def covariance(table: Table, scaling: Scaling, shards: list[Path], path: Path) -> None:
    if table.is_wide:
        with path.open("wb") as file:
            np.savez(file, gram=gram_matrix(table.stacked(), scaling, scaling.scale))
    elif shards:
        parts = (storage.load_arrays(shard, Moments) for shard in shards if shard.stat().st_size)
        storage.save_arrays(path, merged(parts))
    else:
        storage.save_arrays(path, _moments(table))
