import gc
import os
import shlex
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from snakemake.exceptions import WorkflowError

# In a checkout, plan with that checkout's package, whichever one is installed.
SOURCE = Path(str(workflow.current_basedir)).resolve().parents[1] / "src"
OWN_PATH = list(sys.path)
if (SOURCE / "eigenflow").is_dir():
    sys.path.insert(0, str(SOURCE))

from eigenflow.base.errors import EigenflowError
from eigenflow.folder.results import FIRST_FIGURES
from eigenflow.folder.session import MESSAGES_VARIABLE, say_at_end
from eigenflow.settings import keys
from eigenflow.planning.dataset import describe
from eigenflow.planning.plan import Plan
from eigenflow.base.terminal import printable

sys.path[:] = OWN_PATH


@contextmanager
def one_message():
    try:
        yield
    except EigenflowError as error:
        if MESSAGES_VARIABLE in os.environ:  # `eigenflow run` hides Snakemake's own output
            say_at_end(f"Error: {error}")
        raise WorkflowError(printable(str(error))) from None


with one_message():
    plan = Plan(config, workflow)

# Snakemake pastes this path unquoted into a cluster's commands, where a space would break it.
if not plan.is_module and os.path.exists(sys.executable):
    sys.executable = shlex.quote(sys.executable)


onstart:
    plan.start(workflow)


onsuccess:
    # The scheduler leaves a one-second timer running, which would only delay the exit.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()  # and so would a last search for garbage


wildcard_constraints:
    name=plan.name_pattern,
    part="[^/]+",


# The clean table refers to the parsed blocks instead of copying them, so its readers need both.
TABLE = {"cleaned": "work/{name}/clean", "parsed": plan.per_file("work/{name}/parsed/{part}")}
PART = {"cleaned": TABLE["cleaned"], "parsed": "work/{name}/parsed/{part}"}
SCALING = "work/{name}/scaling.bin"
PRODUCTS = "work/{name}/products.bin"
DECOMPOSITION = "work/{name}/decomposition.bin"
MODEL = "results/{name}/model.npz"
SCORING = "work/{name}/scoring.bin"
CERTAINTY = "work/{name}/certainty.bin"
DIMENSION = "work/{name}/dimension.bin"
SCREENING = "work/{name}/screening.bin"
VALIDATION = "work/{name}/validation.bin"
# All that the findings rest on.
FINDINGS = {
    "cleaned": TABLE["cleaned"],
    "decomposition": DECOMPOSITION,
    "model": MODEL,
    "scoring": SCORING,
    "certainty": CERTAINTY,
    "dimension": DIMENSION,
    "screening": plan.with_target(SCREENING),
    "validation": plan.with_target(VALIDATION),
    "new_rows": plan.each(lambda d: [f"work/{d.name}/projected/{t}.bin" for t in d.new_tables]),
}
FURTHER_FIGURE = rf"(?!(?:{'|'.join(FIRST_FIGURES)})\.)[^/.]+"


def dataset(wildcards):
    return plan.datasets[wildcards.name]


def has_target(dataset):
    return dataset.settings.target


def file_numbers(dataset, wildcards):
    return dataset.file_numbers[wildcards["part"]]


def figures_of(name):
    with checkpoints.list_figures.get(name=name).output.names.open() as file:
        figures = [figure for figure in file.read().split() if figure not in FIRST_FIGURES]
    paths = [f"results/{name}/figures/{f}.{kind}" for f in figures for kind in ("png", "svg")]
    # A table has categories.csv if it has their map.
    return [*paths, f"results/{name}/categories.csv"] if "categories" in figures else paths


def further_figures(wildcards):
    return figures_of(wildcards.name)


def all_further_figures(wildcards):
    return [path for name in plan.built for path in figures_of(name)]
