"""The main results as plain sentences. Each is a claim, and appears only where it holds."""

from eigenflow.analysis.steps import Analysis
from eigenflow.presenting.findings import columns, components, groups, meaning, rows, table


def findings(analysis: Analysis) -> list[str]:
    """The sentences that state an analysis's main results, in the order shown."""
    kinds = [
        columns.leaks,
        components.size_effect,
        table.dimension,
        columns.formulas,
        table.curvature,
        components.correspondence,
        components.kept,
        table.changes,
        table.time,
        table.mostly_filled,
        columns.shortlist,
        components.units,
        meaning.rare_values,
        meaning.rotation,
        meaning.drivers,
        meaning.too_close,
        meaning.share_intervals,
        components.few_rows,
        groups.tracking,
        groups.differences,
        groups.batches,
        groups.clusters,
        groups.comparison,
        columns.redundancy,
        table.unsearched,
        columns.target,
        columns.fewest_components,
        groups.predictive_text,
        table.weights,
        table.groups,
        table.duplicates,
        rows.unusual,
        rows.drift,
        rows.new_rows,
        table.left_out,
        table.text_columns,
        table.doubtful_columns,
    ]
    return [sentence for kind in kinds for sentence in kind(analysis)]
