"""How many dimensions a table really has: exact PCA, redundant columns and a report."""

from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["PCA", "ColumnSelector"]

if TYPE_CHECKING:
    from eigenflow.estimators.pca import PCA
    from eigenflow.estimators.selector import ColumnSelector


def __getattr__(name: str) -> Any:
    # Loaded on first use: scikit-learn takes longer to import than most stages take to run.
    if name == "PCA":
        from eigenflow.estimators.pca import PCA

        return PCA
    if name == "ColumnSelector":
        from eigenflow.estimators.selector import ColumnSelector

        return ColumnSelector
    raise AttributeError(f"module 'eigenflow' has no attribute {name!r}")
