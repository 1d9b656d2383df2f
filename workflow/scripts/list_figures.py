"""List the further results that the data called for."""

import shutil
from pathlib import Path

from bootstrap import job

with job(snakemake, "Listing the figures", only_copies=True) as output:
    shutil.copyfile(Path(snakemake.input.drawn, "names"), output["names"])
