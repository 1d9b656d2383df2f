"""A fingerprint of the code that a rule runs: Snakemake does not follow a script's imports."""

import ast
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from eigenflow.folder.writing import replacing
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


@cache
def _files_of(*name: str) -> list[Path]:
    """What importing this name runs, but for the top __init__, which loads nothing by itself."""
    if len(name) < 2:
        return []
    base = os.path.join(PACKAGE, *name[1:])
    own = [Path(path) for path in (f"{base}.py", f"{base}/__init__.py") if os.path.isfile(path)]
    return [*_files_of(*name[:-1]), *own]


def _imports(path: Path, text: bytes) -> list[list[str]]:
    inside = path.is_relative_to(PACKAGE) and not path.is_relative_to(WORKFLOW)
    package = list(path.parent.relative_to(PACKAGE.parent).parts) if inside else []
    return [name for name in imported_names(text, package) if name[0] == "eigenflow"]


class Code:
    def __init__(self, memory: Path) -> None:
        """`memory` keeps each file's imports between runs, as parsing them all takes a while."""
        self._memory, self._files = memory, dict[Path, tuple[bytes, set[Path]]]()
        self._known = json.loads(memory.read_bytes()) if memory.exists() else {}
        self._remembered = len(self._known)
        self.digest = cache(self._digest)

    def _read(self, path: Path) -> tuple[bytes, set[Path]]:
        """A file's digest, and the package files that it imports or keeps as templates."""
        if path not in self._files:
            text = path.read_bytes()
            digest, used = hashlib.sha256(text).digest(), set[Path]()
            if path.suffix == ".py":
                key = f"{path.parent.name} {digest.hex()}"
                if key not in self._known:
                    self._known[key] = _imports(path, text)
                used.update(file for name in self._known[key] for file in _files_of(*name))
                if b'"templates"' in text:
                    used.update(path.with_name("templates").glob("*"))
            self._files[path] = digest, used
        return self._files[path]

    def _digest(self, script: str) -> str:
        found, waiting = set(), [WORKFLOW / "scripts" / f"{script}.py"]
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += self._read(path)[1]
        digests = sorted(self._read(path)[0] for path in found)
        return hashlib.sha256(b"".join(digests)).hexdigest()[:16]

    def remember(self) -> None:
        if len(self._known) > self._remembered:
            # It only saves time. If the disk is full, the first job says so.
            with suppress(OSError), replacing(self._memory) as draft:
                draft.write_text(json.dumps(self._known))
