"""Three files on the cluster, with one job killed, must equal one file on this machine."""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
from support import ROOT, configure, result, snakemake, survey

here, table = Path(), survey(3000)
table.to_csv("whole.csv", index=False)
for number, rows in enumerate([table[:100], table[100:2500], table[2500:]]):
    rows.to_csv(f"part{number}.csv", index=False)
configure(here, {"name": "whole", "source": "whole.csv"})
snakemake(here, "results/whole/scores.parquet")

configure(here, {"source": "part*.csv"})
command = [sys.executable, "-m", "eigenflow", "run", "config.yaml", "--"]
command += ["--profile", ROOT / "workflow/profiles/slurm", "--seconds-between-status-checks", "2"]
with open("../snakemake.log", "w") as log:
    run = subprocess.Popen(command, stdout=log, stderr=log)
    running, deadline = [], time.monotonic() + 120
    while not running and run.poll() is None and time.monotonic() < deadline:
        running = subprocess.check_output(["squeue", "-h", "-t", "RUNNING", "-o", "%i"]).split()
    subprocess.check_call(["scancel", "--full", "--signal", "KILL", running[0]])
    assert run.wait(timeout=1800) == 0

output = Path("../snakemake.log").read_text()
assert "Trying to restart job" in output
many, one = (result(here, "scores.parquet", name) for name in ("x", "whole"))
pd.testing.assert_frame_equal(many, one, rtol=1e-10, atol=1e-10)
assert Path("results/x/report.html").exists()
print(f"{output.count('has been submitted')} jobs ran on Slurm; one was killed and retried.")
