"""How many dimensions a table really has: exact PCA, redundant columns and a report.

`analyze` gives the whole analysis of a table, and `load` opens a saved one. `PCA` and
`ColumnSelector` are scikit-learn estimators over the same core.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
__all__ = ["PCA", "ColumnSelector", "EigenflowError", "PresentedAnalysis", "analyze", "load"]

if TYPE_CHECKING:
    from eigenflow.api.fresh import analyze
    from eigenflow.api.presented import PresentedAnalysis
    from eigenflow.api.saved import load
    from eigenflow.base.errors import EigenflowError
    from eigenflow.estimators.pca import PCA
    from eigenflow.estimators.selector import ColumnSelector

_HOMES = {
    "PCA": "estimators.pca",
    "ColumnSelector": "estimators.selector",
    "EigenflowError": "base.errors",
    "PresentedAnalysis": "api.presented",
    "analyze": "api.fresh",
    "load": "api.saved",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: scikit-learn takes longer to import than most stages take to run.
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenflow' has no attribute {name!r}")
    return getattr(import_module(f"eigenflow.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
