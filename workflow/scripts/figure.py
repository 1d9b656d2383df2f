"""Put one of the figures that `plot` drew among the results."""

import shutil
from pathlib import Path

from bootstrap import job

from eigenflow.base.errors import EigenflowError, suggestion

name, drawn = snakemake.wildcards.figure, Path(snakemake.input.drawn)
with job(snakemake, f"Copying {name}", only_copies=True) as output:
    known = sorted(path.stem for path in drawn.glob("*.png"))
    if name not in known:
        raise EigenflowError(f"This data set has no figure '{name}'. {suggestion(name, known)}")
    for key, path in output.items():
        file = drawn / Path(snakemake.output[key]).name
        if not file.exists():
            raise EigenflowError(f"To have {file.name}, list its format under `figures: formats`.")
        shutil.copyfile(file, path)
