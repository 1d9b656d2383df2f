import os
import shlex
import sys
import threading
from pathlib import Path

from snakemake.exceptions import WorkflowError

# In a checkout, run that checkout's package, whichever one is installed.
SOURCE = Path(str(workflow.current_basedir)).resolve().parents[1] / "src"
if (SOURCE / "eigenflow").is_dir():
    sys.path.insert(0, str(SOURCE))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(SOURCE), os.getenv("PYTHONPATH")]))

# Snakemake pastes this path into shell commands unquoted, so a space in it would break every job.
if os.path.exists(sys.executable):
    sys.executable = shlex.quote(sys.executable)

from eigenflow.errors import EigenflowError
from eigenflow.planning.code import code_hash
from eigenflow.planning.plan import Plan
from eigenflow.session import MESSAGES_VARIABLE, say_at_end

try:
    plan = Plan(
        config,
        is_module=workflow.modifier.parent_modifier is not None,
        is_main=workflow.is_main_process,
        dry_run=workflow.output_settings.dryrun,
    )
except EigenflowError as error:
    if MESSAGES_VARIABLE in os.environ:  # `eigenflow run` hides Snakemake's own output
        say_at_end(f"Error: {error}")
    raise WorkflowError(str(error)) from None


onsuccess:
    # The scheduler leaves a one-second timer running, which would only delay the exit.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


wildcard_constraints:
    name=plan.name_pattern,
    part="[^/]+",


# The clean table refers to the parsed blocks instead of copying them, so its readers need both.
TABLE = {"table": "work/{name}/clean", "parsed": plan.per_part("work/{name}/parsed/{part}")}
SCALING = "work/{name}/scaling.npz"
COVARIANCE = "work/{name}/covariance.npz"
SPECTRUM = "work/{name}/spectrum"


def dataset(wildcards):
    return plan.datasets[wildcards.name]


def part_number(wildcards):
    return list(dataset(wildcards).parts).index(wildcards.part)
