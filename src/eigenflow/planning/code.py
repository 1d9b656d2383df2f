"""A fingerprint of the code that a rule runs: Snakemake does not follow a script's imports."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from eigenflow.planning.locations import PACKAGE, WORKFLOW


def _statements(body: list[ast.AST]) -> Iterator[ast.AST]:
    """Statements at any depth. Skipping the expressions makes this several times quicker."""
    for node in body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            continue
        yield node
        for part in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(node, part, []))


def imported_names(source: bytes, package: list[str]) -> Iterator[list[str]]:
    """Each dotted name that a module of `package` imports, as a list of its parts."""
    for node in _statements(list(ast.parse(source).body)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            base = [*base, *(node.module.split(".") if node.module else [])]
            yield from ([*base, alias.name] for alias in node.names)


def _files_of(name: list[str]) -> Iterator[Path]:
    """What importing this name runs, but for the top __init__, which loads nothing by itself."""
    for length in range(2, len(name) + 1):
        base = PACKAGE.joinpath(*name[1:length])
        yield from (p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file())


@cache
def _read(path: Path) -> tuple[bytes, set[Path]]:
    """A file's digest, and the package files that it imports or keeps as templates."""
    text, used = path.read_bytes(), set()
    if path.suffix == ".py":
        inside = path.is_relative_to(PACKAGE) and not path.is_relative_to(WORKFLOW)
        package = list(path.parent.relative_to(PACKAGE.parent).parts) if inside else []
        names = (name for name in imported_names(text, package) if name[0] == "eigenflow")
        used = {file for name in names for file in _files_of(name)}
        if b'"templates"' in text:
            used.update(path.with_name("templates").glob("*"))
    return hashlib.sha256(text).digest(), used


def code_files(script: str) -> set[Path]:
    found, waiting = set(), [WORKFLOW / "scripts" / f"{script}.py"]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _read(path)[1]
    return found


@cache
def code_hash(script: str) -> str:
    digests = sorted(_read(path)[0] for path in code_files(script))
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
