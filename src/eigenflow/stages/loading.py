"""Opening what earlier stages wrote."""

from pathlib import Path

from eigenflow import storage
from eigenflow.maths.scaling import Scaling
from eigenflow.table import Table


def load_table(folder: str | Path) -> Table:
    return Table.load(Path(folder))


def load_scaling(path: str | Path) -> Scaling:
    return storage.load_arrays(Path(path), Scaling)
