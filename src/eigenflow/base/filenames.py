"""What a file's name says about it."""

import re
from pathlib import Path, PurePath
from typing import Any

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
USUAL_PACKING = 5
FORMATS = {".parquet": "parquet", ".pq": "parquet", ".npy": "npy", ".idx": "idx"}
FORMATS |= {".feather": "feather", ".arrow": "feather", ".sav": "spss", ".zsav": "spss"}
FORMATS |= {".dta": "stata", ".mtx": "mtx", ".npz": "npz", ".h5ad": "h5ad", ".h5": "h5"}
FORMATS |= {".arrows": "feather", ".ipc": "feather"}
FORMATS |= dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "excel")


def _uncompressed(name: str) -> PurePath:
    path = PurePath(name)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def format_of(name: str) -> str:
    path = _uncompressed(name)
    if re.search(r"idx\d-u?byte$", path.name.lower()):
        return "idx"
    return FORMATS.get(path.suffix.lower(), "text")


def unpacked_size(path: Path) -> int:
    """A file's size, or for a compressed one about what it holds."""
    return path.stat().st_size * (USUAL_PACKING if path.suffix.lower() in COMPRESSED else 1)


def stem_of(name: str) -> str:
    """The name without its endings, safe as a folder's name and as a Snakemake wildcard."""
    return re.sub(r'[\x00-\x1f/\\{}<>:"|?*]', "_", _uncompressed(name).stem).strip(" .") or "table"


def without_secrets(text: str) -> str:
    """The text without its addresses' passwords and queries, where access tokens go."""
    text = re.sub(r"(?<=://)\S*@(?=[^\s@/]+(/|\s|$))", lambda m: _after_password(m[0]), text)
    return re.sub(r"(\w+://[^\s?#]*)[?#]\S*?(?=['\",)\]}]*(\s|$))", r"\1", text)


def _after_password(start: str) -> str:
    """What to keep of an address up to an @: nothing if that ends a password, and else all.

    An @ in the path or the query ends no password, unless a colon shows that one has begun.
    """
    host = re.split(r"[/?#]", start)[0]
    has_password = host == start or "@" in host or re.search(r":(?!\d+$)", host)
    return "" if has_password else start


def shareable(source: Any) -> Any:
    """A source or its settings without secrets or absolute paths, since pages get passed around."""
    if isinstance(source, list):
        return [shareable(item) for item in source]
    if isinstance(source, dict):
        located = ("source", "project", "metadata", "path", "url", "idx_labels")
        return {key: shareable(value) if key in located else value for key, value in source.items()}
    if not isinstance(source, str):
        return source
    if re.match(r"\w+://", source):
        return without_secrets(source.replace(" ", "%20"))
    return PurePath(source).name if source.startswith(("/", "~", "..")) else source
