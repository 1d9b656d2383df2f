"""Digests of the code that a rule runs, since Snakemake does not follow a script's imports."""

import hashlib
from functools import cache

from eigenflow.planning.locations import PACKAGE

# The packages are layered, so each kind of job lies on those of a kind before it.
_READING = ["base", "settings", "maths", "tables", "stages", "reading", "analysis/inputs.py"]
_CLEANING = [*_READING, "cleaning"]
_ANALYSIS = [*_CLEANING, "analysis", "outputs"]
_FIGURES = [*_ANALYSIS, "presenting/*.py", "presenting/figures"]
_FINDINGS = [*_ANALYSIS, "presenting/*.py", "presenting/findings"]
LAYERS = {
    "reading": _READING,
    "cleaning": _CLEANING,
    "analysis": _ANALYSIS,
    "figures": _FIGURES,
    "findings": _FINDINGS,
    "pages": [*_FIGURES, *_FINDINGS, "presenting/pages", "__init__.py"],
}


@cache
def _digest(pattern: str) -> str:
    paths = [*PACKAGE.glob(pattern), *PACKAGE.glob(f"{pattern}/**/*")]
    sources = sorted(path for path in paths if path.suffix in (".py", ".html", ".js", ".css"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def code_digest(layer: str) -> dict[str, str]:
    """A digest of each package that this kind of job lies on."""
    return {f"code of {pattern}": _digest(pattern) for pattern in LAYERS[layer]}
