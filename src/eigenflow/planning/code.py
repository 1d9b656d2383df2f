"""A fingerprint of the code that a rule runs: Snakemake does not follow a script's imports."""

import hashlib
import re
from functools import cache
from pathlib import Path

from eigenflow.planning.locations import PACKAGE, WORKFLOW

_IMPORT = re.compile(rb"^\s*from eigenflow([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the package files that it imports or keeps as templates."""
    text, used = path.read_bytes(), []
    for module, names in _IMPORT.findall(text):
        base = PACKAGE.joinpath(*module.decode().split(".")[1:])
        if base.is_dir():
            used += [base / f"{name.decode()}.py" for name in re.findall(rb"\w+", names)]
            used.append(base / "__init__.py")
        else:
            used.append(base.with_suffix(".py"))
    if b'"templates"' in text:
        used += sorted(path.with_name("templates").glob("*"))
    # The package's own __init__ imports the estimators only when a user asks for them.
    return hashlib.sha256(text).digest(), [
        p for p in used if p.is_file() and p != PACKAGE / "__init__.py"
    ]


def code_files(script: str) -> set[Path]:
    found, waiting = set(), [WORKFLOW / "scripts" / f"{script}.py"]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _read(path)[1]
    return found


def code_hash(script: str) -> str:
    digests = sorted(_read(path)[0] for path in code_files(script))
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
