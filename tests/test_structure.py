"""The packages' import directions, and what the docs of the public names promise."""

import ast
import doctest
import inspect
from importlib import import_module

import pytest
from support import ROOT, python

import eigenflow

PACKAGE = ROOT / "src/eigenflow"
# Each package, and all that it may import.
LOWER = {"base", "settings", "maths", "tables"}
CORE = {*LOWER, "reading", "cleaning", "analysis"}
ALLOWED = {
    "base": set(),
    "maths": {"base"},
    "settings": {"base"},
    "sources": {"base", "settings"},
    "folder": {"base"},
    "tables": {"base", "maths"},
    "reading": LOWER,
    "cleaning": {*LOWER, "reading"},
    "analysis": {*LOWER, "sources", "reading", "cleaning"},
    "outputs": CORE,
    "presenting": {*CORE, "outputs"},
    "estimators": CORE,
    "stages": {*CORE, "folder"},
    "planning": {*CORE, "sources", "folder", "outputs", "stages"},
    "api": {*CORE, "folder", "sources", "outputs", "presenting"},
    "cli": {*CORE, "folder", "sources", "outputs", "planning", "presenting"},
}


def packages_imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("eigenflow"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


def test_imports_run_one_way():
    assert sorted(path.name for path in PACKAGE.glob("*.py")) == ["__init__.py", "__main__.py"]
    for path in PACKAGE.glob("*/**/*.py"):
        package = path.relative_to(PACKAGE).parts[0]
        assert set(packages_imported(path)) - {package, "__version__"} <= ALLOWED[package], path
    order = list(ALLOWED)
    assert all(order.index(used) < order.index(user) for user in ALLOWED for used in ALLOWED[user])


@pytest.mark.parametrize(
    "module, libraries",
    [
        ("planning.preparing", ["polars", "scipy", "pandas", "matplotlib"]),
        ("stages.job", ["numpy"]),
        ("stages.steps", ["polars", "scipy", "sklearn", "matplotlib"]),
        ("presenting.figures.drawing", ["polars"]),
        ("api.fresh", ["snakemake", "sklearn", "matplotlib"]),
    ],
)
def test_slow_libraries_load_only_where_they_are_used(tmp_path, module, libraries):
    code = f"import sys, eigenflow.{module}; print([m for m in {libraries} if m in sys.modules])"
    assert python("-c", code, cwd=tmp_path) == "[]\n"


@pytest.mark.parametrize(
    "name", ["estimators.pca", "estimators.selector", "api.fresh", "api.presented", "api.saved"]
)
def test_docstring_examples(name):
    outcome = doctest.testmod(import_module(f"eigenflow.{name}"))
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", eigenflow.__all__)
def test_everything_public_has_a_docstring(name):
    public = getattr(eigenflow, name)
    members = vars(public) if inspect.isclass(public) else {}
    ours = {k: v for k, v in members.items() if not k.startswith(("_", "set_"))}
    assert public.__doc__ and [key for key, member in ours.items() if not member.__doc__] == []
