"""The main results as plain sentences. Each is a claim, and appears only where it holds."""

from eigenflow.analysis.steps import Analysis
from eigenflow.presenting import questions
from eigenflow.presenting.findings import columns, components, groups, meaning, rows, table

KINDS = {
    questions.ATTENTION: [
        columns.leaks,
        rows.changed_batches,
        components.size_effect,
        components.units,
        groups.batches,
        components.few_rows,
        meaning.rare_values,
        meaning.unsettled,
        table.changes,
        table.mostly_filled,
        table.doubtful_columns,
        table.text_columns,
        table.duplicates,
        table.unmatched,
    ],
    questions.DIMENSIONS: [
        table.dimension,
        components.correspondence,
        components.kept,
        table.curvature,
        meaning.share_intervals,
    ],
    questions.MEANING: [meaning.drivers, meaning.too_close, meaning.rotation],
    questions.COLUMNS: [
        columns.formulas,
        columns.redundancy,
        table.unsearched,
        columns.target,
        columns.shortlist,
        columns.fewest_components,
        groups.predictive_text,
    ],
    questions.GROUPS: [groups.tracking, groups.differences, groups.clusters, groups.comparison],
    questions.ROWS: [rows.unusual, rows.new_rows],
    questions.ANALYSED: [
        groups.adjustment,
        table.time,
        table.weights,
        table.groups,
        table.left_out,
    ],
}


def by_question(analysis: Analysis) -> dict[str, list[str]]:
    """The sentences that state an analysis's main results, under each question that has any."""
    found = {q: [text for kind in kinds for text in kind(analysis)] for q, kinds in KINDS.items()}
    return {question: sentences for question, sentences in found.items() if sentences}
