"""Dependencies as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from keyword import iskeyword

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import listing
from eigenflow.maths.dependencies import Dependency
from eigenflow.maths.equations import MOST_TERMS
from eigenflow.maths.formulas.checking import Formula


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


def _in_expression(name: str) -> str:
    return name if name.isidentifier() and not iskeyword(name) else f"`{name}`"


def formula_text(formula: Formula, columns: Sequence[str]) -> str:
    """The formula as an equation whose right side `derive` takes."""
    sources = (_in_expression(columns[j]) for j in formula.sources)
    return f"{_in_expression(columns[formula.column])} = {formula.text.format(*sources)}"


@dataclass(frozen=True)
class Relation:
    """A row of dependencies.csv."""

    column: str
    kind: str
    r2: float
    equation: str


def relations(analysis: Analysis) -> list[Relation]:
    """In the table's order. A category that follows from others whole is named once."""
    table, dimension = analysis.table, analysis.dimension
    names, found = table.columns, {}
    for d in dimension.dependencies:
        found[d.column] = Relation(names[d.column], d.kind, d.equation.r2, equation_text(d, names))
    for whole in dimension.determined:
        name = table.variables[table.owners[whole.columns[0]]]
        sources = listing([table.variables[j] for j in sorted(set(table.owners[whole.terms]))])
        found[whole.columns[0]] = Relation(name, "exact", 1.0, f"{name} follows from {sources}")
    for formula in analysis.formulas:
        text = formula_text(formula, names)
        found[formula.column] = Relation(names[formula.column], "formula", formula.r2, text)
    return [found[column] for column in sorted(found)]
