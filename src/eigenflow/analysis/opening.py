"""Starting an analysis that runs in one process."""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

from eigenflow.analysis.inputs import FileInput, Input, Inputs, MemoryInput
from eigenflow.analysis.steps import Analysis
from eigenflow.base import limits
from eigenflow.base.filenames import unpacked_size
from eigenflow.settings.keys import Settings
from eigenflow.sources.downloads import fetch_required
from eigenflow.sources.finding import Source, Sources
from eigenflow.tables.stores import Store


def _input(source: Source) -> Input:
    files = [
        Path(file) if isinstance(file, str) else fetch_required(file, source.remote)
        for file in source.files
    ]
    return FileInput(files, source.read)


def inputs_of(
    sources: Sources, table: Sequence[Input] = (), metadata: Sequence[Input] = ()
) -> Inputs:
    """The sources' files, fetched if need be. A given `table` or `metadata` stands in for its."""
    return Inputs(
        list(table or map(_input, sources.table)),
        list(metadata or map(_input, sources.metadata)),
        {source.stem: _input(source) for source in sources.new_tables},
    )


def analysis_of(settings: Settings, inputs: Inputs) -> Analysis:
    """An analysis that keeps its blocks in memory, or large files' in a temporary folder."""
    is_large = sum(map(unpacked_size, inputs.files)) >= limits.IN_MEMORY_BYTES
    if not is_large or isinstance(inputs.table[0], MemoryInput):
        return Analysis(settings, inputs)
    analysis = Analysis(settings, inputs, Store(Path(tempfile.mkdtemp(prefix="eigenflow-"))))
    weakref.finalize(analysis, shutil.rmtree, str(analysis.store.folder), ignore_errors=True)
    return analysis
