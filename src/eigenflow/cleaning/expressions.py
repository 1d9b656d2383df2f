"""The small language of `where` and `derive`.

The text is parsed with Python's grammar but never executed: only the forms below are translated.
NumPy does the arithmetic, since polars takes shortcuts that round otherwise (57 / 100 > 0.57).
"""

import ast
import operator
import re
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.cleaning.dates import as_dates, date_of
from eigenflow.tables.stores import Columns

Step = Callable[[Columns], pl.Series]  # a constant gives a series of one value

ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
LOGIC: dict[type, Callable[..., pl.Series]] = {
    ast.Not: operator.invert,
    ast.And: operator.and_,
    ast.Or: operator.or_,
}
COMPARISONS: dict[type, Callable[..., pl.Series]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_NUMPY_FUNCTIONS = ("abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "floor", "ceil", "round")
FUNCTIONS = (*_NUMPY_FUNCTIONS, "missing")
# As in pandas' queries, & | ~ bind like the words, and backticks hold any column name.
_WORDS = {"&": " and ", "|": " or ", "~": " not "}
_SPECIAL = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|[&|~]|\w*[^\x00-\x7f\W]\w*""")


def _calculate(function: Callable[..., Any], *operands: pl.Series) -> pl.Series:
    """Apply an arithmetic function to the operands, row by row.

    A gap in gives a gap out, while 0 / 0 gives NaN.
    """
    if any(operand.dtype == pl.String for operand in operands):
        if function is operator.add and operands[0].dtype == operands[1].dtype:
            return operands[0] + operands[1]
        raise TypeError
    arrays = [operand.cast(pl.Float64).to_numpy() for operand in operands]
    with np.errstate(all="ignore"):
        result = np.atleast_1d(function(*(a[0] if len(a) == 1 else a for a in arrays)))
    is_gap = reduce(operator.or_, (operand.is_null().to_numpy() for operand in operands))
    return pl.Series(result).set(pl.Series(is_gap), None)


def _known(values: pl.Series) -> pl.Series:
    return values.fill_nan(None) if values.dtype.is_float() else values


def _join(function: Callable[..., pl.Series], *conditions: pl.Series) -> pl.Series:
    if any(condition.dtype != pl.Boolean for condition in conditions):
        raise TypeError
    return function(*conditions)


def _weigh(function: Callable[..., pl.Series], left: pl.Series, right: pl.Series) -> pl.Series:
    if left.dtype != right.dtype:
        if pl.String in (left.dtype, right.dtype):
            raise TypeError
        left, right = left.cast(pl.Float64), right.cast(pl.Float64)
    return function(_known(left), _known(right))


def _is_true(values: pl.Series) -> pl.Series:
    """Which values count as true.

    A file's True and False are text, and a condition's are 1 and 0 once derived.
    """
    return values.cast(pl.String).str.to_lowercase().is_in(["true", "1", "1.0"])


def _applied(function: Callable[..., pl.Series], *steps: Step) -> Step:
    return lambda columns: function(*(step(columns) for step in steps))


def _all_of(op: type, steps: list[Step]) -> Step:
    return reduce(partial(_applied, partial(_join, LOGIC[op])), steps)


class Expression:
    """A parsed `where` or `derive` expression."""

    def __init__(self, text: str, setting: str) -> None:
        self.text, self.setting = text, setting
        self.columns: list[str] = []
        self.may_be_dates: list[str] = []  # columns that are compared with a date, or each other
        self.date_orders: dict[str, str] = {}  # the caller's to fill in, for those that are dates
        self._quoted: dict[str, str] = {}
        try:
            tree = ast.parse(_SPECIAL.sub(self._replace, text).strip(), mode="eval")
            self._step = self._translate(tree.body)
        except SyntaxError, TypeError, RecursionError, OverflowError:
            raise self.error(
                "it is not a valid expression. Compare with ==, put text in quotes, and put "
                "`backticks` around column names with spaces."
            ) from None

    def error(self, problem: str) -> EigenflowError:
        return EigenflowError(f'`{self.setting}` cannot use "{self.text}": {problem}')

    def _replace(self, match: re.Match[str]) -> str:
        if match[0][0] in "'\"&|~":
            return _WORDS.get(match[0], match[0])
        # Names outside ASCII are set aside too, as Python's parser would respell some (µ).
        placeholder = f"_quoted_{len(self._quoted)}"
        self._quoted[placeholder] = match[0].strip("`")
        return placeholder

    def _name(self, node: ast.expr) -> str | None:
        return self._quoted.get(node.id, node.id) if isinstance(node, ast.Name) else None

    def _arithmetic(self, function: Callable[..., Any], *operands: ast.expr) -> Step:
        return _applied(partial(_calculate, function), *map(self._translate, operands))

    def _translate(self, node: ast.expr) -> Step:
        match node:
            case ast.Name():
                name = str(self._name(node))
                if name not in self.columns:
                    self.columns.append(name)
                return operator.itemgetter(name)
            case ast.Constant(bool(value) | str(value)):
                return lambda _: pl.Series([value])
            case ast.Constant(int(number) | float(number)):
                constant = pl.Series([float(number)])
                return lambda _: constant
            case ast.UnaryOp(ast.Not(), operand):
                return _applied(partial(_join, LOGIC[ast.Not]), self._translate(operand))
            case ast.UnaryOp(op, operand) if type(op) in ARITHMETIC:
                return self._arithmetic(ARITHMETIC[type(op)], operand)
            case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
                return self._arithmetic(ARITHMETIC[type(op)], left, right)
            case ast.BoolOp(op, values):
                return _all_of(type(op), list(map(self._translate, values)))
            case ast.Compare(left, ops, others):
                links = map(self._compare, [left, *others[:-1]], ops, others, strict=True)
                return _all_of(ast.And, list(links))
            case ast.Call(ast.Name("round"), [value, ast.Constant(int(places))], []):
                return self._arithmetic(partial(np.round, decimals=places), value)
            case ast.Call(ast.Name("missing"), [value], []):
                return _applied(lambda values: _known(values).is_null(), self._translate(value))
            case ast.Call(ast.Name(name), [value], []):
                if name not in FUNCTIONS:
                    raise self.error(
                        f"there is no function '{name}'. {suggestion(name, FUNCTIONS)}"
                    )
                return self._arithmetic(getattr(np, name), value)
        raise self.error(
            "only column names, numbers, quoted text, arithmetic, comparisons, and/or/not and the "
            f"functions {', '.join(FUNCTIONS)} are allowed."
        )

    def _compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Step:
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple):
            found = _all_of(ast.Or, [self._compare(left, ast.Eq(), item) for item in right.elts])
            return found if isinstance(op, ast.In) else _applied(operator.invert, found)
        if type(op) not in COMPARISONS:
            raise self.error("`in` needs a list, and gaps are tested with missing(column).")
        weigh = partial(_weigh, COMPARISONS[type(op)])
        first, second = self._translate(left), self._translate(right)
        if isinstance(right, ast.Constant) and isinstance(right.value, bool):
            return _applied(weigh, _applied(_is_true, first), second)
        sides = [left, right]
        names = [name for name in map(self._name, sides) if name]
        texts = [s.value for s in sides if isinstance(s, ast.Constant) and isinstance(s.value, str)]
        with_digits = [text for text in texts if re.search(r"\d{4}|\d[/.-]\d", text)]
        if not names or len(names) + len(with_digits) < 2:
            return _applied(weigh, first, second)
        self.may_be_dates += names

        def as_text_or_dates(*operands: pl.Series) -> pl.Series:
            if not all(name in self.date_orders for name in names):
                return weigh(*operands)
            return weigh(
                *(self._dates(*pair, names[0]) for pair in zip(sides, operands, strict=True))
            )

        return _applied(as_text_or_dates, first, second)

    def _dates(self, side: ast.expr, text: pl.Series, beside: str) -> pl.Series:
        if name := self._name(side):
            return as_dates(text, self.date_orders[name])
        date = date_of(text[0], self.date_orders[beside])
        if date.has_nulls():
            raise self.error(f"'{beside}' holds dates, but '{text[0]}' is none. Write 2026-01-31.")
        return date

    def evaluate(self, operands: list[pl.Series], rows: int) -> pl.Series:
        """The expression's value for each row. `operands` are `self.columns`, in their order."""
        try:
            result = self._step(dict(zip(self.columns, operands, strict=True))).alias("")
        except TypeError:
            text = [n for n, c in zip(self.columns, operands, strict=True) if c.dtype == pl.String]
            kinds = f"text: {', '.join(text)}" if text else "all numbers"
            raise self.error(
                f"it mixes text, numbers and conditions (its columns are {kinds})."
            ) from None
        return result if len(result) == rows else result.new_from_index(0, rows)
