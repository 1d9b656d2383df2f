"""One pass that scores every row, and what is gathered on the way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from eigenflow.analysis import label_sums
from eigenflow.analysis.label_sums import GroupSums
from eigenflow.analysis.model import Model
from eigenflow.analysis.outlier_model import judged_block
from eigenflow.analysis.reasons import Blame, blame, reason_text
from eigenflow.analysis.results import LabelAssociation
from eigenflow.analysis.row_index import Indexer, RowIndex
from eigenflow.analysis.sample import SAMPLE_ROWS, SHOWN_COMPONENTS, Sample, rows_to_keep
from eigenflow.analysis.tracking import SizeEffect, size_effect, with_tracking
from eigenflow.base import progress
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.outliers import Limits
from eigenflow.maths.projection import Projection
from eigenflow.tables.stores import Columns, Store, StoredNumbers, numbers_of
from eigenflow.tables.table import Block, Table

if TYPE_CHECKING:
    import polars as pl

DOMINANT_SHARE = 0.5  # of a component's variance, for a few rows to be said to make it
DOMINANT_LEAD = 0.1  # over the share that so many rows have in normal data


@dataclass(frozen=True)
class ScoredBlock:
    block: Block
    labels: Columns
    scores: Array
    rotated: Array | None
    t2: Array
    q: Array
    judged: Array  # the distances that the flags rest on
    excess: Array  # above 1, the row is past a limit
    reasons: pl.Series
    blame: Blame  # for the flagged rows
    sums: dict[str, label_sums.BlockSums]

    @property
    def shown(self) -> Array:
        """The scores after any rotation."""
        return self.scores if self.rotated is None else self.rotated


@dataclass(frozen=True)
class FewRows:
    """A component that is mostly the work of a few rows."""

    component: int
    rows: int
    ids: list[str]  # the first of them
    share: float


@dataclass(frozen=True)
class Scoring:
    """What a pass over the scores found: a sample, outliers, and associations with labels."""

    sample: Sample
    outliers: int
    gross_outliers: int
    associations: list[LabelAssociation]  # with the components that are shown
    unrotated: list[LabelAssociation]
    few_rows: list[FewRows]
    size: SizeEffect | None
    cluster_sizes: list[int] = field(default_factory=list)
    index: RowIndex | None = None

    @property
    def ranking(self) -> list[LabelAssociation]:
        """The labels worth showing, by how well they explain PC1 and PC2."""
        measured = (label for label in self.associations if label.strength is not None)
        return sorted(measured, key=lambda label: -(label.strength or 0))


def _scored(
    table: Table, block: Block, model: Model, limits: Limits, done: Array | None
) -> ScoredBlock:
    import polars as pl

    (rows, gaps), projection = judged_block(block, model.judge), model.projection
    result = done
    if result is None:
        result = projection.scores_and_distances(rows if gaps is None else block.matrix())
    is_same = model.judge is projection and gaps is None
    judged = model.judge.distances(rows, result if is_same else None)
    parts = limits.parts(judged)
    excess = np.maximum(np.maximum(parts[:, 0], parts[:, 1]), parts[:, 2])
    flagged = np.flatnonzero(excess > 1)
    found = blame(model, rows, gaps, flagged, parts)
    reasons = pl.Series(dtype=pl.String).extend_constant(None, block.rows)
    if len(flagged):
        reasons = reasons.scatter(flagged, reason_text(found, model))
    scores, t2, q = result[:, :-2], result[:, -2], result[:, -1]
    rotated = model.shown_scores(scores) if model.rotation else None
    labels = labels_with_cluster(table, block, model, scores)
    return ScoredBlock(block, labels, scores, rotated, t2, q, judged, excess, reasons, found, {})


def label_kinds(table: Table, model: Model) -> dict[str, str]:
    """The table's labels and any that numbers its clusters, each with its kind."""
    return table.labels | ({model.cluster_label: "category"} if model.clusters else {})


def labels_with_cluster(table: Table, block: Block, model: Model, scores: Array) -> Columns:
    import polars as pl

    own = {model.cluster_label: pl.Series(model.cluster_numbers(scores))} if model.clusters else {}
    return table.labels_of(block) | own


def score_blocks(table: Table, projection: Projection, store: Store) -> dict[str, StoredNumbers]:
    """Each block's `scores_and_distances`, by its first row."""

    def score(block: Block) -> tuple[str, StoredNumbers]:
        result = projection.scores_and_distances(block.matrix())
        key = str(block.first_row)
        return key, store.keep_numbers(key, result)

    return dict(ordered_map(score, table.blocks))


def fitted_blocks(
    table: Table, model: Model, done: Mapping[str, StoredNumbers] | None = None
) -> Iterable[ScoredBlock]:
    """Score and flag the fitted rows. `done` is what `score_blocks` has computed already."""
    limits = model.outlier_model.fitted_limits
    # With every component kept, all that is left of a fitted row is rounding error.
    is_all_kept = limits.q == np.inf and model.components == len(model.eigenvalues)

    def score(block: Block) -> ScoredBlock:
        own = numbers_of(done[str(block.first_row)]).astype(float) if done else None
        scored = _scored(table, block, model, limits, own)
        if is_all_kept:
            scored = replace(scored, q=np.zeros(block.rows), judged=scored.judged * [1, 0, 1])
        weights = block.row_weights()
        both = (
            scored.scores if scored.rotated is None else np.hstack([scored.scores, scored.rotated])
        )
        for name, kind in label_kinds(table, model).items():
            scored.sums[name] = label_sums.measure(scored.labels[name], kind, both, weights)
        return scored

    return progress.track(ordered_map(score, table.blocks), len(table.blocks), "scoring")


def new_blocks(table: Table, model: Model) -> Iterable[ScoredBlock]:
    """Score new rows block by block, and flag them by the limits for new rows."""
    scored = ordered_map(
        lambda b: _scored(table, b, model, model.outlier_model.new_limits, None), table.blocks
    )
    return progress.track(scored, len(table.blocks), "scoring")


def _share_of_extremes(portions: Array) -> Array:
    """How much of a normal variable's variance comes from these portions of its largest values."""
    normal = NormalDist()
    ends = [normal.inv_cdf(1 - min(portion, 1) / 2) for portion in portions.tolist()]
    return portions + [2 * end * normal.pdf(end) for end in ends]


def _few_rows(sample: Sample, model: Model, gross: int) -> list[FewRows]:
    """The leading components whose variance comes mostly from a few rows.

    The sample holds the most unusual rows, which any such rows must be among.
    """
    projection, found = model.projection, []
    rows = projection.scaling.rows
    most = max(gross, min(5, rows // 20))
    usual = _share_of_extremes(np.arange(1, min(most, len(sample)) + 1) / rows)
    for k in range(min(sample.scores.shape[1], 3) if most else 0):
        squares = sample.scores[:, k] ** 2
        order = np.argsort(-squares, kind="stable")[:most]
        shares = np.cumsum(squares[order]) / (model.shown.score_variances[k] * (rows - 1))
        is_dominant = shares > np.maximum(DOMINANT_SHARE, usual[: len(shares)] + DOMINANT_LEAD)
        if is_dominant.any():
            are_all_flagged = gross and is_dominant[-1] and sample.excess[order].min() > 1
            count = len(order) if are_all_flagged else int(is_dominant.argmax()) + 1
            found.append(
                FewRows(
                    k,
                    count,
                    sample.ids[order[: min(count, 5)]].tolist(),
                    float(min(shares[count - 1], 1)),
                )
            )
    return found


def _sample_of(table: Table, scored: ScoredBlock, sampled: Array) -> Sample:
    drawn = np.zeros(scored.block.rows, bool)
    drawn[sampled] = True
    examples = [own.examples for own in scored.sums.values() if isinstance(own, GroupSums)]
    rows = np.unique(np.concatenate([rows_to_keep(drawn, scored.excess), *examples]))

    def values(name: str) -> Array:
        column = scored.labels[name].gather(rows)
        if table.labels.get(name) == "number":
            return column.cast(float).to_numpy()
        return np.array(column.to_list(), object)

    def of_flagged(found: Array, none: float) -> Array:
        whole, is_flagged = np.full((len(rows), found.shape[1]), none), scored.excess[rows] > 1
        whole[is_flagged] = found[
            np.searchsorted(np.flatnonzero(scored.excess > 1), rows[is_flagged])
        ]
        return whole

    return Sample(
        {name: values(name) for name in [*scored.labels][1:]},
        values(table.id),
        scored.block.first_row + rows,
        scored.shown[rows, :SHOWN_COMPONENTS],
        scored.judged[rows, 0],
        scored.judged[rows, 1],
        np.array(scored.reasons.gather(rows).to_list(), object),
        of_flagged(np.where(scored.blame.repeats[:, None], -1, scored.blame.columns), -1),
        of_flagged(scored.blame.values, np.nan),
        of_flagged(scored.blame.expected, np.nan),
        scored.excess[rows],
        drawn[rows],
    )


def gather(table: Table, model: Model, blocks: Iterable[ScoredBlock]) -> Scoring:
    """Summarise the scored blocks in one pass: a sample, outliers and label associations."""
    count, kinds = model.components, label_kinds(table, model)
    sums = {n: label_sums.LabelSums(2 * count if model.rotation else count) for n in kinds}
    sampled = dict(table.locate(np.sort(table.sample(SAMPLE_ROWS))))
    samples, outliers, gross = [], 0, 0
    indexer = Indexer(table, model)
    for scored in blocks:
        indexer.add(scored.labels, scored.shown)
        outliers += int(np.sum(scored.excess > 1))
        gross += int(np.sum(scored.excess > model.outlier_model.gross_excess))
        for name, block_sums in scored.sums.items():
            sums[name].add(block_sums)
        samples.append(_sample_of(table, scored, sampled.get(scored.block, np.empty(0, int))))
        if len(samples) > 50:
            samples = [Sample.join(samples).thinned()]
    sample, projection = Sample.join(samples).thinned(), model.projection
    unrotated, measured = (
        [sums[name].result(name, kind, part, shares) for name, kind in kinds.items()]
        for part, shares in (
            (slice(count), projection.eigenvalues),
            (slice(-count, None), model.shown.shares),
        )
    )
    effective = projection.scaling.effective_rows / table.rows
    is_weighted = table.blocks[0].weights is not None
    settings, index = model.recipe.settings, indexer.result()
    sizes = index.counts[model.cluster_label] if model.clusters else {}
    return Scoring(
        sample,
        outliers,
        gross,
        with_tracking(measured, sample.fair(), table.groups, effective, table.timeline),
        unrotated,
        [] if is_weighted else _few_rows(sample, model, gross),
        None
        if settings.normalize or table.coding or settings.correspondence or settings.adjust_for
        else size_effect(table, projection, settings.transform),
        [sizes[number] for number in sorted(sizes, key=int)],
        index,
    )
