"""Analysing one data set of a config in this process, to the same results as the workflow."""

from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from eigenflow.analysis.opening import analysis_of, inputs_of
from eigenflow.base import limits, progress
from eigenflow.base.errors import listing
from eigenflow.base.filenames import unpacked_size
from eigenflow.folder.locks import RUN_LOCK, locked
from eigenflow.folder.manifest import provenance_of
from eigenflow.folder.ownership import check_room, publish
from eigenflow.folder.results import replace_results
from eigenflow.folder.writing import drafts
from eigenflow.maths.blocks import thread_count
from eigenflow.outputs.files import usual_files
from eigenflow.planning.code import code_digest
from eigenflow.planning.dataset import EVERY_KEY, DataSet
from eigenflow.planning.plan import Plan
from eigenflow.presenting.pages.index import write_index
from eigenflow.presenting.saving import write_results

INDEX = Path("results/index.html")


def fits_in_memory(dataset: DataSet) -> bool:
    """Whether its files are all at hand, and small enough."""
    if dataset.remote or dataset.absent_file():
        return False
    return sum(unpacked_size(Path(path)) for path in dataset.paths) < limits.IN_MEMORY_BYTES


def run_in_process(plan: Plan, dataset: DataSet, overwrite: bool) -> None:
    """Write the data set's results and the index, under the working directory."""
    folder, inputs = Path("results", dataset.name), inputs_of(dataset.sources)
    cores = thread_count()
    # With the threads that the workflow's jobs would have, sums come out the same to the last bit.
    with locked(RUN_LOCK), threadpool_limits(min(dataset.threads(per_file=False), cores)):
        usual = [folder / file for file in usual_files(dataset.settings, dataset.new_tables)]
        check_room([INDEX, *usual], inputs.files, overwrite)  # before the wait, as far as known
        progress.start(f"[{dataset.name}] ")
        progress.announce(f"Reading {listing([file.name for file in inputs.files], 2)}")
        analysis = analysis_of(dataset.settings, inputs)
        _ = analysis.parsed
        data = dataset.data(Path(), dataset.new_tables)
        provenance = provenance_of(dataset.pick(EVERY_KEY), data, code_digest("pages"))
        progress.announce("Cleaning")
        _ = analysis.cleaned
        progress.announce("Finding the components")
        _ = analysis.decomposition
        write = partial(write_results, analysis, processes=cores, has_index=True)
        replace_results(folder, write, inputs.files, overwrite, "run", provenance)
        with drafts([INDEX]) as stand_ins:
            write_index([INDEX.parent / name for name in plan.indexed()], {}, stand_ins[INDEX])
            publish(stand_ins, "run", {})
