"""Sets up a job's process. Every script imports this before any part of eigenflow."""

import gc
import os
import sys
from pathlib import Path

# In a checkout, run that checkout's package, whichever one is installed.
if (source := Path(__file__).resolve().parents[2] / "src").is_dir():
    sys.path.insert(0, str(source))
# Snakemake gives the job's threads to BLAS this way, but polars reads a variable of its own.
os.environ["POLARS_MAX_THREADS"] = os.environ.get("OMP_NUM_THREADS", "1")
gc.set_threshold(100_000)  # loading libraries makes many objects, and hardly any garbage

from eigenflow.stages.job import job

__all__ = ["job"]
