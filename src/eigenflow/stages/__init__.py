"""The workflow's stages: files in, files out."""

import os

# Snakemake passes a job's threads to BLAS this way. Polars reads its own variable, on import.
if "OMP_NUM_THREADS" in os.environ:
    _threads = min(int(os.environ["OMP_NUM_THREADS"].split(",")[0]), os.cpu_count() or 1)
    os.environ.setdefault("POLARS_MAX_THREADS", str(_threads))
