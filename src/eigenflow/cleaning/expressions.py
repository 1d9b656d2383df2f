"""The small language of `where` and `derive`.

The text is parsed with Python's grammar but never executed: only the forms below are translated,
into polars expressions.
"""

import ast
import operator
import re
from collections.abc import Callable
from functools import reduce

import polars as pl

from eigenflow.base.errors import EigenflowError, suggestion

OPERATORS: dict[type, Callable[..., pl.Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: lambda value: value,
    ast.Not: operator.invert,
    ast.And: operator.and_,
    ast.Or: operator.or_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
FUNCTIONS: dict[str, Callable[..., pl.Expr]] = {
    "abs": pl.Expr.abs,
    "sqrt": pl.Expr.sqrt,
    "exp": pl.Expr.exp,
    "log": lambda value: value.log(),
    "log2": lambda value: value.log(2),
    "log10": pl.Expr.log10,
    "log1p": pl.Expr.log1p,
    "floor": pl.Expr.floor,
    "ceil": pl.Expr.ceil,
    "round": pl.Expr.round,
    "missing": pl.Expr.is_null,
}
# As in pandas' queries, & | ~ bind like the words, and backticks hold any column name.
_WORDS = {"&": " and ", "|": " or ", "~": " not "}
_SPECIAL = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|[&|~]|\w*[^\x00-\x7f\W]\w*""")


class Expression:
    def __init__(self, text: str, setting: str) -> None:
        self.text, self.setting = text, setting
        self.columns: list[str] = []
        self._quoted: dict[str, str] = {}
        try:
            tree = ast.parse(_SPECIAL.sub(self._replace, text).strip(), mode="eval")
            self._expression = self._translate(tree.body)
        except (SyntaxError, TypeError, RecursionError, OverflowError):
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

    def _translate(self, node: ast.expr) -> pl.Expr:
        match node:
            case ast.Name(name):
                name = self._quoted.get(name, name)
                if name not in self.columns:
                    self.columns.append(name)
                return pl.nth(self.columns.index(name))  # pl.col would read ^x$ as a pattern
            case ast.Constant(bool(value) | str(value)):
                return pl.lit(value)
            case ast.Constant(int(number) | float(number)):
                return pl.lit(float(number), pl.Float64)
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self._translate(operand))
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self._translate(left), self._translate(right))
            case ast.BoolOp(op, values):
                return reduce(OPERATORS[type(op)], map(self._translate, values))
            case ast.Compare(left, ops, others):
                return reduce(operator.and_, map(self._compare, [left, *others], ops, others))
            case ast.Call(ast.Name("round"), [value, ast.Constant(int(places))], []):
                return self._translate(value).round(places)
            case ast.Call(ast.Name(name), [value], []):
                if name not in FUNCTIONS:
                    raise self.error(
                        f"there is no function '{name}'. {suggestion(name, FUNCTIONS)}"
                    )
                return FUNCTIONS[name](self._translate(value))
        raise self.error(
            "only column names, numbers, quoted text, arithmetic, comparisons, and/or/not and the "
            f"functions {', '.join(FUNCTIONS)} are allowed."
        )

    def _compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> pl.Expr:
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple):
            found = reduce(
                operator.or_, (self._compare(left, ast.Eq(), item) for item in right.elts)
            )
            return found if isinstance(op, ast.In) else ~found
        if isinstance(right, ast.Constant) and isinstance(right.value, bool):
            # A file's True and False are text, and a condition's are 1 and 0 once derived.
            is_true = (
                self._translate(left).cast(pl.String).str.to_lowercase().is_in(["true", "1", "1.0"])
            )
            if isinstance(op, ast.Eq | ast.NotEq):
                return OPERATORS[type(op)](is_true, right.value)
        if type(op) not in OPERATORS:
            raise self.error("`in` needs a list, and gaps are tested with missing(column).")
        return OPERATORS[type(op)](self._translate(left), self._translate(right))

    def evaluate(self, operands: list[pl.Series], rows: int) -> pl.Series:
        """`operands` are `self.columns`, in their order."""
        frame = pl.DataFrame({str(j): column for j, column in enumerate(operands)}, height=rows)
        try:
            return frame.with_columns(self._expression.alias(""))[""]
        except pl.exceptions.PolarsError:
            text = [n for n, c in zip(self.columns, operands, strict=True) if c.dtype == pl.String]
            kinds = f"text: {', '.join(text)}" if text else "all numbers"
            raise self.error(
                f"it mixes text, numbers and conditions (its columns are {kinds})."
            ) from None
