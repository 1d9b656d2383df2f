"""One pass that scores every row, and what is gathered on the way."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from eigenflow.analysis import label_sums
from eigenflow.analysis.model import Model
from eigenflow.analysis.results import LabelAssociation
from eigenflow.analysis.sample import SAMPLE_ROWS, SHOWN_COMPONENTS, Sample, worth_keeping
from eigenflow.base import progress
from eigenflow.maths.blocks import Array, ordered_map, sample_positions
from eigenflow.maths.outliers import Limits
from eigenflow.tables.stores import Columns, StoredNumbers, numbers_of
from eigenflow.tables.table import Block, Table


@dataclass(frozen=True)
class ScoredBlock:
    block: Block
    labels: Columns
    scores: Array
    t2: Array
    q: Array
    excess: Array  # above 1, the row is past a limit
    sums: dict[str, label_sums.BlockSums]


@dataclass(frozen=True)
class Scoring:
    sample: Sample
    outliers: int
    associations: list[LabelAssociation]

    @property
    def ranking(self) -> list[LabelAssociation]:
        """The labels worth showing, by how well they explain PC1 and PC2."""
        measured = (label for label in self.associations if label.strength is not None)
        return sorted(measured, key=lambda label: -(label.strength or 0))


def score_fitted(block: Block, model: Model) -> Array:
    """A column per component, then T squared and Q."""
    result = model.projection.scores_and_distances(block.values())
    if model.fitted_limits.q == np.inf and model.components == len(model.eigenvalues):
        result[:, -1] = 0  # with every component kept, all that is left is rounding error
    return result


def _scored(table: Table, block: Block, result: Array, limits: Limits) -> ScoredBlock:
    scores, t2, q = result[:, :-2], result[:, -2], result[:, -1]
    return ScoredBlock(block, table.labels_of(block), scores, t2, q, limits.excess(t2, q), {})


def fitted_blocks(
    table: Table, model: Model, done: Mapping[int, StoredNumbers] | None = None
) -> Iterable[ScoredBlock]:
    """`done` has what `score_fitted` gave elsewhere, by each block's first row."""

    def score(block: Block) -> ScoredBlock:
        result = numbers_of(done[block.first_row]) if done else score_fitted(block, model)
        scored = _scored(table, block, result, model.fitted_limits)
        for name, kind in table.labels.items():
            scored.sums[name] = label_sums.measure(scored.labels[name], kind, scored.scores)
        return scored

    return progress.track(ordered_map(score, table.blocks), len(table.blocks), "scoring")


def new_blocks(table: Table, model: Model) -> Iterator[ScoredBlock]:
    def score(block: Block) -> ScoredBlock:
        result = model.projection.scores_and_distances(block.values())
        return _scored(table, block, result, model.new_limits)

    yield from progress.track(ordered_map(score, table.blocks), len(table.blocks), "scoring")


def _sample_of(table: Table, scored: ScoredBlock, sampled: Array) -> Sample:
    drawn = np.zeros(scored.block.rows, bool)
    drawn[sampled] = True
    rows = worth_keeping(drawn, scored.excess)

    def values(name: str) -> Array:
        column = scored.labels[name].gather(rows)
        if table.labels.get(name) == "number":
            return column.cast(float).to_numpy()
        return np.array(column.to_list(), object)

    return Sample(
        {name: values(name) for name in table.labels},
        values(table.id),
        scored.scores[rows, :SHOWN_COMPONENTS],
        *(column[rows] for column in (scored.t2, scored.q, scored.excess, drawn)),
    )


def gather(table: Table, model: Model, blocks: Iterable[ScoredBlock]) -> Scoring:
    sums = {name: label_sums.LabelSums(model.components) for name in table.labels}
    sampled = dict(table.locate(sample_positions(table.rows, SAMPLE_ROWS)))
    samples, outliers = [], 0
    for scored in blocks:
        outliers += int(np.sum(scored.excess > 1))
        for name, block_sums in scored.sums.items():
            sums[name].add(block_sums)
        samples.append(_sample_of(table, scored, sampled.get(scored.block, np.empty(0, int))))
        if len(samples) > 50:
            samples = [Sample.join(samples).thinned()]
    eigenvalues = model.projection.eigenvalues
    associations = [sums[n].result(n, kind, eigenvalues) for n, kind in table.labels.items()]
    return Scoring(Sample.join(samples).thinned(), outliers, associations)
