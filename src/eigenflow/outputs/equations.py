"""Dependencies as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from eigenflow.analysis.results import Dimension
from eigenflow.base.errors import listing
from eigenflow.maths.dependencies import Dependency
from eigenflow.maths.equations import MOST_TERMS
from eigenflow.tables.table import Table


def _quoted(name: str) -> str:
    """A column called 2019 must not read as a number."""
    return f"`{name}`" if re.fullmatch(r"[\d.+-]+", name) else name


def _term(coefficient: float, name: str) -> str:
    return name if abs(coefficient) == 1 else f"{abs(coefficient):.15g} * {name}"


def equation_text(dependency: Dependency, columns: Sequence[str]) -> str:
    equation = dependency.equation
    terms = list(zip(equation.terms, equation.coefficients, strict=False))
    parts = [(value, _term(value, _quoted(columns[term]))) for term, value in terms[:MOST_TERMS]]
    if len(equation.terms) > MOST_TERMS:
        parts.append((1, f"({len(equation.terms) - MOST_TERMS} more terms)"))
    if equation.intercept:
        parts.append((equation.intercept, f"{abs(equation.intercept):.15g}"))
    right = " ".join(f"{'-' if value < 0 else '+'} {text}" for value, text in parts)
    sign = "≈" if dependency.kind == "near" else "="
    return (
        f"{_quoted(columns[dependency.column])} {sign} {'-' if right[0] == '-' else ''}{right[2:]}"
    )


@dataclass(frozen=True)
class Relation:
    """A row of dependencies.csv."""

    column: str
    kind: str
    r2: float
    equation: str


def relations(table: Table, dimension: Dimension) -> list[Relation]:
    """In the table's order. A category that follows from others whole is named once."""
    names, found = table.columns, {}
    for d in dimension.dependencies:
        found[d.column] = Relation(names[d.column], d.kind, d.equation.r2, equation_text(d, names))
    for whole in dimension.determined:
        name = table.variables[table.owners[whole.columns[0]]]
        sources = listing([table.variables[j] for j in sorted(set(table.owners[whole.terms]))])
        found[whole.columns[0]] = Relation(name, "exact", 1.0, f"{name} follows from {sources}")
    return [found[column] for column in sorted(found)]
