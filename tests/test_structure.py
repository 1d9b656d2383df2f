"""The packages' import directions, and what the docs of the public names promise."""

import doctest
import inspect
from importlib import import_module

import pytest
from support import ROOT, python

import eigenflow
from eigenflow.planning.code import imported_names

PACKAGE = ROOT / "src/eigenflow"
# Each package, and all that it may import.
LOWER = {"base", "settings", "maths", "tables"}
CORE = {*LOWER, "reading", "cleaning", "analysis"}
ALLOWED = {
    "base": set(),
    "maths": set(),
    "settings": {"base"},
    "sources": {"base", "settings"},
    "folder": {"base", "settings"},
    "tables": {"base", "maths"},
    "reading": LOWER,
    "cleaning": {*LOWER, "reading"},
    "analysis": {*LOWER, "reading", "cleaning"},
    "presenting": {*CORE, "folder"},
    "estimators": CORE,
    "planning": {"base", "settings", "sources", "folder"},
    "stages": {*CORE, "folder"},
    "api": {*CORE, "folder", "sources", "presenting"},
    "cli": {*CORE, "folder", "sources", "planning", "presenting"},
}


def test_imports_run_one_way():
    assert sorted(path.name for path in PACKAGE.glob("*.py")) == ["__init__.py", "__main__.py"]
    for path in PACKAGE.glob("*/**/*.py"):
        package = path.relative_to(PACKAGE.parent).parts[:-1]
        if package[1] != "workflow":
            source = path.read_bytes().replace(b"if TYPE_CHECKING:", b"if True:")
            names = imported_names(source, list(package))
            used = {name[1] for name in names if name[0] == "eigenflow"}
            assert used - {package[1], "__version__"} <= ALLOWED[package[1]], path
    order = list(ALLOWED)
    assert all(order.index(used) < order.index(user) for user in ALLOWED for used in ALLOWED[user])


@pytest.mark.parametrize(
    "module, libraries",
    [
        ("planning.plan", ["numpy"]),
        ("stages.job", ["numpy"]),
        ("stages.gathering", ["polars", "scipy", "sklearn", "matplotlib"]),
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
