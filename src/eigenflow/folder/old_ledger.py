"""Carrying the ledger of version 0.2.0 over into manifests."""

import hashlib
import json
import shutil
from pathlib import Path

from eigenflow.base.checksums import sha256_of
from eigenflow.folder.locks import STATE
from eigenflow.folder.manifest import UNKNOWN_TABLE, Entry, editing_manifest
from eigenflow.folder.ownership import by_folder, files_at

END_BYTES = 1 << 18  # the ledger has a digest of only this much of a file's start and end
SLACK_SECONDS = 2  # Snakemake touches an output just after its job has recorded it
_RULES = (
    "download parse clean standardize accumulate covariance covariance_csv eigendecompose score "
    "project rotate categories project_new to_csv dimension select evaluate summary plot "
    "list_figures figure report"
)


def _mark(path: Path) -> str:
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(END_BYTES)
        file.seek(max(size - END_BYTES, len(start)))
        return f"{size} {hashlib.sha256(start + file.read()).hexdigest()}"


def _unchanged(path: Path, marks: list[str], written: float) -> list[Path]:
    """What is still as the ledger has it. Where it has no whole digest, the time must tell."""
    if path.is_file():
        is_whole = path.stat().st_size <= 2 * END_BYTES
        is_old = path.stat().st_mtime <= written + SLACK_SECONDS
        return [path] if [_mark(path)] == marks and (is_whole or is_old) else []
    listed = (file for file in files_at(path) if str(file.relative_to(path)) in marks)
    return [file for file in listed if file.stat().st_mtime <= written + SLACK_SECONDS]


def _unlisted_outputs(root: Path, name: str) -> list[Path]:
    """A data set's logs and list of figures, which the ledger left out."""
    logs = root / "logs" / name
    paths = [root / "work" / name / "figure-names.txt"]
    for rule in _RULES.split():
        paths += [logs / f"{rule}.log", *(logs / rule).rglob("*.log")]
    return paths


def carry_over(root: Path) -> None:
    """List in manifests the files that a working folder's ledger vouches for, and remove it."""
    ledger = root / STATE / "made"
    if not ledger.is_dir():
        return
    ours, names = list[Path](), set[str]()
    for file in ledger.glob("[!.]*.json"):
        record = json.loads(file.read_bytes())
        path = Path(record["path"])  # in a module with a prefix, it starts with the root
        path = path if path.is_relative_to(root) else root / path
        ours += _unchanged(path, record["mark"] or [], file.stat().st_mtime)
        names.update(filter(None, [record["wildcards"].get("name")]))
    last_run = max(file.stat().st_mtime for file in (root / STATE).rglob("*.json"))
    unlisted = [root / "logs/index.log", root / "logs/snakemake.log"]
    unlisted += [path for name in names for path in _unlisted_outputs(root, name)]
    ours += [p for p in unlisted if p.is_file() and p.stat().st_mtime <= last_run + SLACK_SECONDS]
    for folder, files in by_folder(ours):
        provenance = UNKNOWN_TABLE if folder.is_relative_to(root / "results") else {}
        with editing_manifest(folder) as entries:
            entries |= {file.name: Entry(sha256_of(file), "workflow", provenance) for file in files}
    for name in ("made", "stamps"):
        shutil.rmtree(root / STATE / name, ignore_errors=True)
