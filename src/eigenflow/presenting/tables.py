"""The result tables that have a row for each column, component or label."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from eigenflow.analysis.certainty import Certainty
from eigenflow.analysis.model import Model
from eigenflow.analysis.results import (
    Dimension,
    LabelAssociation,
    Products,
    Screening,
    Trial,
)
from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import component_names, unused_name
from eigenflow.cleaning.results import Cleaned
from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum, decomposed_matrix
from eigenflow.presenting.equations import Relation, relations
from eigenflow.tables.spreadsheets import write_rows
from eigenflow.tables.table import Table

Sheet = dict[str, Sequence[Any] | Array]  # columns by name; the first is the key
MANY_CELLS = 200_000  # past this, polars writes a table sooner although it must be imported


def write_sheet(path: Path, sheet: Sheet) -> None:
    if sum(map(len, sheet.values())) < MANY_CELLS:
        columns = (c.tolist() if isinstance(c, np.ndarray) else c for c in sheet.values())
        write_rows(path, list(sheet), zip(*columns, strict=True))
        return
    import polars as pl

    from eigenflow.tables.frames import write_csv

    write_csv(path, [pl.DataFrame(sheet, nan_to_null=True)])


def _by_component(values: Array, prefix: str = "PC") -> Sheet:
    return dict(zip(component_names(values.shape[1], prefix), values.T, strict=True))


def _of_records(kind: type, records: Sequence[Any]) -> Sheet:
    return {f.name: [getattr(record, f.name) for record in records] for f in fields(kind)}


def columns(cleaned: Cleaned, scaling: Scaling) -> Sheet:
    facts = cleaned.account.columns
    constant = set(cleaned.table.constant_variables(scaling))
    is_constant = [name in constant for name in facts.names]
    return {
        "column": facts.names,
        "role": np.where(is_constant, "constant", facts.roles).tolist(),
        "mean": facts.means,
        "variance": np.where(is_constant, 0.0, facts.variances),
        "missing": [None if gaps != gaps else int(gaps) for gaps in facts.gaps.tolist()],
    }


def covariance(table: Table, products: Products, scaling: Scaling) -> Sheet:
    """The matrix that was decomposed."""
    if products.gram is None and not products.moments.has_products:
        raise EigenflowError("The table is so large that its covariances are never formed.")
    if products.gram is None:
        key, matrix = "column", decomposed_matrix(products.moments, scaling)
        names = [table.columns[j] for j in scaling.active]
    else:
        key, matrix = table.id, products.gram
        names = [name for block in table.blocks for name in table.labels_of(block)[table.id]]
    sheet: Sheet = {unused_name(key, names): names}
    for name, column in zip(names, matrix.T, strict=True):
        sheet[unused_name(name, sheet)] = column  # ids may repeat
    return sheet


def eigenvalues(spectrum: Spectrum) -> Sheet:
    values = spectrum.eigenvalues
    return {
        "component": component_names(len(values)),
        "eigenvalue": values,
        "proportion": spectrum.shares,
        "cumulative": np.cumsum(values) / spectrum.total,
    }


def of_model(model: Model) -> dict[str, Sheet]:
    """The four tables of columns against components, by their files' stems."""
    projection = model.projection
    vectors = projection.eigenvectors[:, projection.scaling.active].T
    correlations = projection.correlations()
    names, squares, cos2 = model.varying_columns, vectors**2, correlations**2
    if coding := model.recipe.coding:  # a category's squared loadings add up to its eta squared
        owners, starts = np.unique(coding.owners[projection.scaling.active], return_index=True)
        names, squares = [coding.variables[j] for j in owners], np.add.reduceat(squares, starts)
        cos2 = np.minimum(squares * projection.eigenvalues, 1)
    return {
        "eigenvectors": {"column": model.varying_columns, **_by_component(vectors)},
        "correlations": {"column": model.varying_columns, **_by_component(correlations)},
        "contributions": {"column": names, **_by_component(100 * squares)},
        "cos2": {"column": names, **_by_component(cos2)},
    }


def categories(model: Model) -> Sheet | None:
    if not (coding := model.recipe.coding):
        return None
    own = np.flatnonzero(coding.is_indicator)
    means = _by_component(model.category_means()[own])
    return {"category": [coding.columns[j] for j in own], "rows": coding.rows[own], **means}


def of_rotation(model: Model) -> dict[str, Sheet]:
    if not (rotation := model.rotation):
        return {}
    loadings = model.projection.loadings
    return {
        "rotated_loadings": {
            "column": model.varying_columns,
            **_by_component(loadings @ rotation.turn, "RC"),
            "communality": np.sum(loadings**2, axis=1),
        },
        "rotated_correlations": {
            "component": model.shown.names,
            **_by_component(rotation.correlations, "RC"),
        },
    }


def intervals(model: Model, spectrum: Spectrum, certainty: Certainty) -> Sheet:
    rows: list[tuple[Any, ...]] = [
        (f"PC{k + 1}", "proportion", None, float(spectrum.shares[k]), *ends)
        for k, ends in enumerate(certainty.shares.tolist())
    ]
    names, columns = model.shown.names, model.varying_columns
    rows += [
        (
            names[own.component],
            "standardized loading",
            columns[own.column],
            own.value,
            own.low,
            own.high,
        )
        for own in certainty.loadings
    ]
    header = ("component", "measure", "column", "estimate", "low", "high")
    return {name: [row[j] for row in rows] for j, name in enumerate(header)}


def associations(labels: list[LabelAssociation], components: int) -> Sheet:
    return {
        "label": [label.label for label in labels],
        "measure": ["r" if label.kind == "number" else "eta2" for label in labels],
        **_by_component(np.array([label.values for label in labels]).reshape(-1, components)),
    }


def dependencies(table: Table, dimension: Dimension) -> Sheet:
    return _of_records(Relation, relations(table, dimension))


def shortlist(shortlisted: dict[str, float]) -> Sheet:
    return {"column": list(shortlisted), "cumulative": list(shortlisted.values())}


def selection(names: list[str], screening: Screening) -> Sheet:
    return {
        "column": names,
        "covariance": screening.covariance,
        "correlation": screening.correlation,
        "keep": screening.keep,
        "reason": screening.reasons,
    }


def evaluation(trials: list[Trial]) -> Sheet:
    return _of_records(Trial, trials)
