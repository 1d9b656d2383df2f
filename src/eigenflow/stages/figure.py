"""Stage, on request: one drawn figure, by its file name."""

import shutil
from pathlib import Path

from eigenflow.errors import EigenflowError, suggestion


def copy_figure(drawn: Path, name: str, path: Path) -> None:
    if not (drawn / name).exists():
        known = sorted(file.name for file in drawn.glob(f"*{Path(name).suffix}"))
        raise EigenflowError(f"This data set has no figure '{name}'. {suggestion(name, known)}")
    shutil.copyfile(drawn / name, path)
