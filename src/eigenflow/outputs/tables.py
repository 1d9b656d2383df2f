"""Every result table: its file, its builder, and when there is one. docs/results.md has the same.

Those with a row for each row import polars only when they are built.
"""

from collections.abc import Sequence
from dataclasses import fields
from itertools import product
from typing import Any

import numpy as np

from eigenflow.analysis.differences import MOST_GROUPS, mean_errors
from eigenflow.analysis.drift import Drift
from eigenflow.analysis.model import SALIENT, Model
from eigenflow.analysis.results import Trial
from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import component_names, unused_name
from eigenflow.maths.blocks import Array
from eigenflow.maths.spectrum import decomposed_matrix
from eigenflow.outputs.equations import Relation, relations
from eigenflow.outputs.registry import TABLES, Frames, Sheet, table
from eigenflow.settings.keys import Settings

__all__ = ["TABLES"]  # which is complete once this module has been imported


def _by_component(values: Array, prefix: str = "PC") -> Sheet:
    return dict(zip(component_names(values.shape[1], prefix), values.T, strict=True))


def _of_records(kind: type, records: Sequence[Any]) -> Sheet:
    return {f.name: [getattr(record, f.name) for record in records] for f in fields(kind)}


def _of_rows(header: str, rows: Sequence[tuple[Any, ...]]) -> Sheet:
    return {name: [row[j] for row in rows] for j, name in enumerate(header.split())}


def _is_rotated(settings: Settings) -> bool:
    return bool(settings.rotation)


@table("columns.csv", "scaling")
def columns(analysis: Analysis) -> Sheet:
    """Each column's role, mean, variance and gaps."""
    facts = analysis.account.columns
    constant = set(analysis.table.constant_variables(analysis.scaling))
    is_constant = [name in constant for name in facts.names]
    return {
        "column": facts.names,
        "role": np.where(is_constant, "constant", facts.roles).tolist(),
        "mean": facts.means,
        "variance": np.where(is_constant, 0.0, facts.variances),
        "missing": [None if gaps != gaps else int(gaps) for gaps in facts.gaps.tolist()],
    }


@table("standardized.parquet", "scaling", on_request=True)
def standardized(analysis: Analysis) -> Frames:
    """The table that was decomposed."""
    from eigenflow.outputs.rows import standardized_frames

    return standardized_frames(analysis.table, analysis.scaling)


@table("covariance.csv", "products", on_request=True)
def covariance(analysis: Analysis) -> Sheet:
    """The matrix that was decomposed."""
    data, products, scaling = analysis.table, analysis.products, analysis.scaling
    if products.gram is None and not products.moments.has_products:
        raise EigenflowError("The table is so large that its covariances are never formed.")
    if products.gram is None:
        key, matrix = "column", decomposed_matrix(products.moments, scaling)
        names = [data.columns[j] for j in scaling.active]
    else:
        key, matrix = data.id, products.gram
        names = [name for block in data.blocks for name in data.labels_of(block)[data.id]]
    sheet: Sheet = {unused_name(key, names): names}
    for name, column in zip(names, matrix.T, strict=True):
        sheet[unused_name(name, sheet)] = column  # ids may repeat
    return sheet


@table("eigenvalues.csv", "decomposition")
def eigenvalues(analysis: Analysis) -> Sheet:
    """Each component's variance and share."""
    spectrum = analysis.spectrum
    return {
        "component": component_names(len(spectrum.eigenvalues)),
        "eigenvalue": spectrum.eigenvalues,
        "proportion": spectrum.shares,
        "cumulative": np.cumsum(spectrum.eigenvalues) / spectrum.total,
    }


def _vectors(model: Model) -> Array:
    return model.projection.eigenvectors[:, model.projection.scaling.active].T


def _by_variable(model: Model, values: Array) -> tuple[list[str], Array]:
    """With the rows of each category's values added up."""
    if not (coding := model.recipe.coding):
        return model.varying_columns, values
    owners, starts = np.unique(coding.owners[model.projection.scaling.active], return_index=True)
    return [coding.variables[j] for j in owners], np.add.reduceat(values, starts)


@table("eigenvectors.csv", "model")
def eigenvectors(analysis: Analysis) -> Sheet:
    """The kept components' unit vectors."""
    return {"column": analysis.model.varying_columns, **_by_component(_vectors(analysis.model))}


@table("correlations.csv", "model")
def correlations(analysis: Analysis) -> Sheet:
    """Each column's correlation with each component."""
    model = analysis.model
    return {"column": model.varying_columns, **_by_component(model.projection.correlations())}


@table("contributions.csv", "model")
def contributions(analysis: Analysis) -> Sheet:
    """Each column's percentage of each component."""
    names, squares = _by_variable(analysis.model, _vectors(analysis.model) ** 2)
    return {"column": names, **_by_component(100 * squares)}


@table("cos2.csv", "model")
def cos2(analysis: Analysis) -> Sheet:
    """Each component's share of each column."""
    model = analysis.model
    names, shares = model.varying_columns, model.projection.correlations() ** 2
    if model.recipe.coding:  # a category's squared loadings add up to its eta squared
        names, squares = _by_variable(model, _vectors(model) ** 2)
        shares = np.minimum(squares * model.projection.eigenvalues, 1)
    return {"column": names, **_by_component(shares)}


@table("categories.csv", "model", if_data=lambda analysis: analysis.model.recipe.coding)
def categories(analysis: Analysis) -> Sheet:
    """The mean scores of each category's values."""
    coding = analysis.model.recipe.coding
    assert coding
    own = np.flatnonzero(coding.is_indicator)
    means = _by_component(analysis.model.category_means()[own])
    return {"category": [coding.columns[j] for j in own], "rows": coding.rows[own], **means}


@table("loadings_table.csv", "model")
def loadings_table(analysis: Analysis) -> Sheet:
    """The loadings as a paper prints them: sorted by component, rounded, and blank if small."""
    model, order = analysis.model, analysis.model.shown.by_home()
    values = model.shown.loadings[order]
    shown = np.where(np.abs(values) < SALIENT, np.nan, values.round(2))
    return {
        "column": [model.varying_columns[j] for j in order],
        **dict(zip(model.shown.names, shown.T, strict=True)),
        "communality": model.projection.communalities()[order].round(2),
    }


@table("rotated_loadings.csv", "model", when=_is_rotated)
def rotated_loadings(analysis: Analysis) -> Sheet:
    """Each column on each rotated component."""
    model, loadings = analysis.model, analysis.model.projection.loadings
    assert model.rotation
    return {
        "column": model.varying_columns,
        **_by_component(loadings @ model.rotation.turn, "RC"),
        "communality": np.sum(loadings**2, axis=1),
    }


@table("rotated_correlations.csv", "model", when=_is_rotated)
def rotated_correlations(analysis: Analysis) -> Sheet:
    """The correlations between the rotated components."""
    model = analysis.model
    assert model.rotation
    return {"component": model.shown.names, **_by_component(model.rotation.correlations, "RC")}


@table("rotated_scores.parquet", "model", when=_is_rotated)
def rotated_scores(analysis: Analysis) -> Frames:
    """Each row's labels and rotated scores."""
    from eigenflow.outputs.rows import rotated_frames

    return rotated_frames(analysis.table, analysis.model)


@table("scores.parquet", "scoring")
def scores(analysis: Analysis) -> Frames:
    """Each row's labels and scores."""
    from eigenflow.outputs.rows import scores_frame

    return map(scores_frame, analysis.scored_blocks())


@table("diagnostics.parquet", "scoring")
def diagnostics(analysis: Analysis) -> Frames:
    """Each row's distances, and whether it is unusual."""
    from eigenflow.outputs.rows import diagnostics_frame

    return map(diagnostics_frame, analysis.scored_blocks())


@table("associations.csv", "scoring")
def associations(analysis: Analysis) -> Sheet:
    """How closely each component follows each label."""
    labels, count = analysis.scoring.unrotated, analysis.model.components
    rotated = np.array([label.values for label in analysis.scoring.associations]).reshape(-1, count)
    return {
        "label": [label.label for label in labels],
        "measure": ["r" if label.kind == "number" else "eta2" for label in labels],
        **_by_component(np.array([label.values for label in labels]).reshape(-1, count)),
        **(_by_component(rotated, "RC") if analysis.model.rotation else {}),
    }


@table("differences.csv", "label_tests")
def differences(analysis: Analysis) -> Sheet:
    """Each group's mean on each component, with its 95% interval."""
    labels, rows = {own.label: own.groups for own in analysis.scoring.associations}, []
    for test in analysis.label_tests.tests:
        if not (groups := labels[test.label]) or len(groups.names) > MOST_GROUPS:
            continue
        reach = mean_errors(groups, test.worth)
        for (k, component), (g, group) in product(
            enumerate(analysis.model.shown.names), enumerate(groups.names)
        ):
            mean, error = float(groups.means[g, k]), float(reach[g, k])
            ends, p = (mean - error, mean + error), float(test.by_component[k])
            rows.append((test.label, component, group, int(groups.rows[g]), mean, *ends, p))
    return _of_rows("label component group rows mean low high p", rows)


@table("profiles.csv", "label_tests")
def profiles(analysis: Analysis) -> Sheet:
    """The columns that most set each group apart."""
    rows = [
        (test.label, own.group, own.column, own.mean, own.overall, own.effect)
        for test in analysis.label_tests.tests
        for own in test.profiles
    ]
    return _of_rows("label group column mean overall effect", rows)


@table("comparison.csv", "group_fits")
def comparison(analysis: Analysis) -> Sheet:
    """How closely each group's components match the whole table's."""
    rows = [
        (fit.group, name, float(fit.congruence[k]), float(fit.proportion[k]))
        for fit in analysis.group_fits
        for k, name in enumerate(analysis.model.shown.names)
    ]
    return _of_rows("group component congruence proportion", rows)


@table("coordinates.csv", "model", when=lambda settings: settings.correspondence)
def coordinates(analysis: Analysis) -> Sheet:
    """The columns' principal coordinates in correspondence analysis. The rows' are the scores."""
    model = analysis.model
    return {"column": model.varying_columns, **_by_component(model.column_coordinates())}


@table("intervals.csv", "certainty")
def intervals(analysis: Analysis) -> Sheet:
    """95% intervals for the shares and the leading loadings."""
    model, certainty = analysis.model, analysis.certainty
    rows: list[tuple[Any, ...]] = [
        (f"PC{k + 1}", "proportion", None, float(analysis.spectrum.shares[k]), *ends)
        for k, ends in enumerate(certainty.shares.tolist())
    ]
    for own in certainty.loadings:
        component, column = model.shown.names[own.component], model.varying_columns[own.column]
        rows.append((component, "standardized loading", column, own.value, own.low, own.high))
    return _of_rows("component measure column estimate low high", rows)


@table("dependencies.csv", "formulas")
def dependencies(analysis: Analysis) -> Sheet:
    """The columns that follow from others."""
    return _of_records(Relation, relations(analysis))


@table("shortlist.csv", "best_columns")
def shortlist(analysis: Analysis) -> Sheet:
    """The few columns that say what all of them do."""
    found = analysis.shortlisted
    return {"column": list(found), "cumulative": list(found.values())}


@table("selection.csv", "screening")
def selection(analysis: Analysis) -> Sheet:
    """Each column, judged against the target."""
    screening = analysis.screening
    assert screening
    return {
        "column": analysis.table.columns,
        "covariance": screening.covariance,
        "correlation": screening.correlation,
        "keep": screening.keep,
        "reason": screening.reasons,
    }


@table("selected.parquet", "screening")
def selected(analysis: Analysis) -> Frames:
    """The kept columns and the target."""
    from eigenflow.outputs.rows import column_frames

    return column_frames(analysis.table, analysis.kept_columns, [str(analysis.table.target)])


@table("evaluation.csv", "validation")
def evaluation(analysis: Analysis) -> Sheet:
    """Cross-validated scores with and without reduction."""
    return _of_records(Trial, analysis.validation)


@table("evaluation_by_components.csv", "by_components")
def evaluation_by_components(analysis: Analysis) -> Sheet:
    """The cross-validated score against the number of components."""
    rows = [(own.columns, own.score, own.score_sd) for own in analysis.by_components]
    return _of_rows("components score score_sd", rows)


def drift_sheet(drift: Drift, model: Model) -> Sheet:
    """How a batch of new rows has changed on each component."""
    measures = {"shift": drift.shift, "spread": drift.spread, "p": drift.p}
    return {"component": model.shown.names, **measures, "changed": drift.changed}
