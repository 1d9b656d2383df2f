"""The result tables that have a row for each column, component or label."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.analysis.results import (
    Dimension,
    LabelAssociation,
    Products,
    Screening,
    Shortlist,
    Trial,
)
from eigenflow.base.names import component_names, unused_name
from eigenflow.cleaning.results import Cleaned
from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum, decomposed_matrix
from eigenflow.presenting.equations import equation_text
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


def _by_component(values: Array) -> Sheet:
    return dict(zip(component_names(values.shape[1]), values.T, strict=True))


def columns(cleaned: Cleaned, scaling: Scaling) -> Sheet:
    facts = cleaned.account.columns
    constant = {cleaned.table.columns[j] for j in np.flatnonzero(~scaling.varies)}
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
    matrices = {
        "eigenvectors": vectors,
        "correlations": correlations,
        "contributions": 100 * vectors**2,
        "cos2": correlations**2,
    }
    key: Sheet = {"column": model.varying_columns}
    return {stem: key | _by_component(values) for stem, values in matrices.items()}


def associations(labels: list[LabelAssociation], components: int) -> Sheet:
    return {
        "label": [label.label for label in labels],
        "measure": ["r" if label.kind == "number" else "eta2" for label in labels],
        **_by_component(np.array([label.values for label in labels]).reshape(-1, components)),
    }


def dependencies(names: list[str], dimension: Dimension) -> Sheet:
    found = dimension.dependencies
    return {
        "column": [names[dependency.column] for dependency in found],
        "kind": [dependency.kind for dependency in found],
        "r2": [dependency.equation.r2 for dependency in found],
        "equation": [equation_text(dependency, names) for dependency in found],
    }


def shortlist(names: list[str], found: Shortlist) -> Sheet:
    return {"column": [names[j] for j in found.columns], "cumulative": found.cumulative}


def selection(names: list[str], screening: Screening) -> Sheet:
    return {
        "column": names,
        "covariance": screening.covariance,
        "correlation": screening.correlation,
        "keep": screening.keep,
        "reason": screening.reasons,
    }


def evaluation(trials: list[Trial]) -> Sheet:
    return {f.name: [getattr(trial, f.name) for trial in trials] for f in fields(Trial)}
