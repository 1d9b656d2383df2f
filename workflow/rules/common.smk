import os
import shlex
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.io import strip_wildcard_constraints

# In a checkout, plan with that checkout's package, whichever one is installed.
HOME = Path(str(workflow.current_basedir)).resolve().parents[1]
OWN_PATH = list(sys.path)
if (HOME / "src" / "eigenflow").is_dir():
    sys.path.insert(0, str(HOME / "src"))

from eigenflow.analysis.graph import STEPS
from eigenflow.base.errors import EigenflowError
from eigenflow.base.terminal import printable
from eigenflow.folder.messages import MESSAGES_VARIABLE, say_at_end
from eigenflow.outputs.files import FIRST_FIGURES
from eigenflow.outputs.tables import TABLES
from eigenflow.planning import preparing
from eigenflow.planning.code import code_digest
from eigenflow.planning.dataset import describe
from eigenflow.planning.plan import ONLY_VARIABLE, Plan
from eigenflow.settings.checking import check_config
from eigenflow.settings.document import as_written
from eigenflow.settings.figures import FURTHER_FORMATS

sys.path[:] = OWN_PATH

IS_MODULE = Path(workflow.main_snakefile).resolve().parent != HOME
LOOK_ONLY = workflow.output_settings.dryrun or not workflow.is_main_process
# The steps that findings and pages draw on: all but those that only lead to others.
INTERMEDIATE = ["parsed", "partial_moments", "partial_scores", "products", "excerpts"]
FINDINGS = [step for step in STEPS if step not in INTERMEDIATE]
FIGURES = ["cleaned", "products", "decomposition", "model", "scoring", "label_tests"]
FIGURES += ["screening", "validation", "by_components", "new_rows"]


@contextmanager
def one_message():
    try:
        yield
    except EigenflowError as error:
        if MESSAGES_VARIABLE in os.environ:  # `eigenflow run` hides Snakemake's own output
            say_at_end(f"Error: {error}")
        raise WorkflowError(printable(str(error))) from None


with one_message():
    datasets = check_config(as_written(config, workflow.configfiles))
    plan = Plan(datasets, os.environ.get(ONLY_VARIABLE), LOOK_ONLY)
    # A module's sources may be its host's outputs, and the folder is the host's to lock.
    if workflow.is_main_process and not IS_MODULE:
        preparing.check_sources(plan)
        if not LOOK_ONLY:
            preparing.take_folder()

# Snakemake writes the config into each job's script, and an address in it may hold a password.
config = {}

# Snakemake pastes this path unquoted into its commands, where a space would break it.
if not IS_MODULE and os.path.exists(sys.executable):
    sys.executable = shlex.quote(sys.executable)


wildcard_constraints:
    name=plan.name_pattern,
    part="[^/]+",


def prepare_folder():
    """Once the rules are known: find where they write, and check that there is room."""
    parsed = rules.parse.output.parsed
    plan.root = Path() if parsed.is_storage else Path(parsed).parents[3]
    if workflow.is_main_process:
        files = [file for own in workflow.rules for file in [*own.output, *own.log]]
        patterns = [strip_wildcard_constraints(str(file)) for file in files]
        with one_message():
            preparing.make_room(plan, patterns, LOOK_ONLY)


def history_start(wildcards):
    if not workflow.is_main_process:  # a cluster's node runs what it is told to
        return []
    return local(str(preparing.history_start(plan.root / "results" / wildcards.name)))


def further_results(wildcards):
    """The figures and tables that the data turned out to call for."""
    return results_for_data(wildcards.name)


def results_for_data(name):
    with checkpoints.list_figures.get(name=name).output.names.open() as file:
        return [f"results/{name}/{path}" for path in file.read().split()]
