"""summary.json: the facts of an analysis, as plain values."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from eigenflow.analysis.results import NewRows
from eigenflow.analysis.sample import SHOWN_COMPONENTS
from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.validation import fewest_as_good
from eigenflow.base.names import component_names
from eigenflow.cleaning.results import COUNTER, EMPTY, EXCLUDED, MOSTLY_EMPTY
from eigenflow.maths.components import count_for_fraction
from eigenflow.outputs.equations import relations
from eigenflow.presenting.findings import by_question
from eigenflow.presenting.findings.columns import leaking_columns
from eigenflow.presenting.leaders import leading_columns, strongest_columns

Facts = dict[str, Any]


def _headline(analysis: Analysis) -> Facts:
    dimension, found = analysis.dimension, relations(analysis)
    return {
        "name": analysis.settings.name,
        "rows": analysis.account.rows,
        "columns": len(analysis.table.variables),
        "components": analysis.model.components,
        "rank": dimension.rank,
        "dimension": dimension.dimension,
        "rank_bounded_by_rows": dimension.rank_bounded_by_rows,
        "constant_columns": analysis.constant_columns,
        "redundant_columns": [own.column for own in found if own.kind in ("exact", "rounding")],
        "formula_columns": [own.column for own in found if own.kind == "formula"],
        "free_columns": analysis.free_columns,
        "intrinsic_dimension": analysis.curvature and analysis.curvature.estimate,
        "leaking_columns": leaking_columns(analysis),
        "shortlist": list(analysis.shortlisted),
        "near_dependent_columns": [own.column for own in found if own.kind == "near"],
    }


def _cleaning(analysis: Analysis) -> Facts:
    table, account, recipe = analysis.table, analysis.account, analysis.cleaned.recipe
    return {
        "id": table.id,
        "labels": list(table.labels),
        "numeric_labels": [name for name, kind in table.labels.items() if kind == "number"],
        "target": table.target,
        "target_type": table.target and ("class" if table.classes else "number"),
        "groups": table.groups,
        "time": table.time,
        "difference": recipe.settings.difference,
        "adjust_for": recipe.settings.adjust_for,
        "correspondence": recipe.settings.correspondence,
        "excluded_columns": account.columns.having(EXCLUDED),
        "dropped_columns": account.columns.having(COUNTER, EMPTY, MOSTLY_EMPTY),
        "derived_columns": account.derived,
        "categories": {
            n: len(own) for n, own in (table.coding.counts if table.coding else {}).items()
        },
        "weights": account.weights,
        "effective_rows": analysis.model.projection.scaling.effective_rows,
        "normalize": recipe.settings.normalize,
        "outranked_columns": account.below_top,
        "transform": recipe.settings.transform,
        "missing": recipe.settings.missing,
        "missing_values": account.gaps,
        "filled_cells": account.filled_cells,
        "duplicate_rows": account.duplicate_rows,
        "dropped_rows": account.dropped_rows,
        "filtered_rows": account.filtered_rows,
        "incomplete_rows": account.incomplete_rows,
        "first_incomplete_ids": account.first_incomplete_ids,
        "rows_without_metadata": account.rows_without_metadata,
        "decisions": account.decisions,
        "descriptions": account.descriptions,
        "inputs": [{"file": name, "sha256": sha256} for name, sha256 in account.checksums],
    }


def _components(analysis: Analysis) -> Facts:
    spectrum, projection = analysis.spectrum, analysis.model.projection
    leaders, names = leading_columns(analysis.model), analysis.model.shown.names
    return {
        "components_setting": analysis.settings.components,
        "components_above_noise": analysis.above_noise,
        "components_for": {
            f"{share}%": count_for_fraction(spectrum, share / 100) for share in (80, 90, 95, 99)
        },
        "spectrum_is_complete": spectrum.is_complete,
        "explained": analysis.explained,
        "proportions": spectrum.shares[:SHOWN_COMPONENTS].tolist(),
        "scale": projection.scaling.scale,
        "whiten": projection.whiten,
        "leading_columns": {name: list(map(asdict, own)) for name, own in leaders.items()},
        "label_ranking": [
            {
                "label": label.label,
                "kind": label.kind,
                "strength": label.strength,
                "tracked_by": None if label.tracked_by is None else names[label.tracked_by],
                "adjusted": label.adjusted[:SHOWN_COMPONENTS].tolist(),
            }
            for label in analysis.scoring.ranking
        ],
    }


def _certainty(analysis: Analysis) -> Facts:
    certainty, names = analysis.certainty, component_names(SHOWN_COMPONENTS + 1)
    facts: Facts = {
        "resampled": certainty.units,
        "proportion_intervals": certainty.shares.tolist(),
        "too_close": [names[k : k + 2] for k in certainty.too_close],
        "kmo": None,
        "bartlett": None,
    }
    if suited := certainty.adequacy:
        facts["kmo"] = suited.kmo
        facts["bartlett"] = {"chi2": suited.chi2, "df": suited.freedom, "p": suited.chance}
    return facts


def _rotation(analysis: Analysis) -> Facts:
    if not (rotation := analysis.model.rotation):
        return {"rotation": None}
    return {
        "rotation": rotation.method,
        "rotated_proportions": analysis.model.shown.shares.tolist(),
        "rotated_correlations": rotation.correlations[
            :SHOWN_COMPONENTS, :SHOWN_COMPONENTS
        ].tolist(),
    }


def _new_rows(new: NewRows, components: list[str]) -> Facts:
    facts = {key: own for key, own in vars(new).items() if key not in ("course", "worst", "drift")}
    changed = [components[k] for k in np.flatnonzero(new.drift.changed)]
    return facts | {"changed_components": changed, "shifted_columns": new.drift.columns}


def _groups(analysis: Analysis) -> Facts:
    clusters = analysis.model.clusters
    return {
        "label_tests": {own.label: own.p for own in analysis.label_tests.tests if own.p == own.p},
        "clusters": clusters and analysis.scoring.cluster_sizes,
        "cluster_stability": clusters and clusters.stability.tolist(),
        "compare": analysis.settings.compare,
    }


def _rows(analysis: Analysis) -> Facts:
    sample, limits = analysis.scoring.sample, analysis.model.outlier_model.fitted_limits
    return {
        "sampled_rows": int(sample.drawn.sum()),
        "outliers": analysis.scoring.outliers,
        "gross_outliers": analysis.account.gross_rows or analysis.scoring.gross_outliers,
        "robust": analysis.account.gross_rows is not None,
        "outlier_level": analysis.settings.outlier_level,
        "outlier_limits": {
            key: limit if np.isfinite(limit) else None
            for key, limit in (("t2", limits.t2), ("q", limits.q))
        },
        "most_unusual": sample.ids[sample.most_unusual(10)].tolist(),
        "projected": {
            stem: _new_rows(new, analysis.model.shown.names)
            for stem, new in analysis.new_rows.items()
        },
    }


def _target(analysis: Analysis) -> Facts:
    if not analysis.screening:
        return {}
    best = fewest_as_good(analysis.validation, analysis.by_components)
    return {
        "kept_columns": analysis.kept_columns,
        "strongest_columns": strongest_columns(analysis.table.columns, analysis.screening),
        "fewest_components": best.columns if best else None,
        "selection": asdict(analysis.settings.selection),
    }


def summarize(analysis: Analysis) -> Facts:
    facts: Facts = {}
    for section in (
        _headline,
        _cleaning,
        _components,
        _certainty,
        _rotation,
        _groups,
        _rows,
        _target,
    ):
        facts |= section(analysis)
    grouped = by_question(analysis)
    sentences = [sentence for own in grouped.values() for sentence in own]
    return facts | {"findings": sentences, "findings_by_question": grouped}


def write_summary(path: Path, facts: Facts) -> None:
    path.write_text(json.dumps(facts, indent=2, ensure_ascii=False) + "\n", "utf-8")
