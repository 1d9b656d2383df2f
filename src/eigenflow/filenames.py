"""What a file's name says about it."""

import re
from pathlib import PurePath

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
FORMATS = {".parquet": "parquet", ".pq": "parquet", ".npy": "npy", ".idx": "idx"}
FORMATS |= dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "excel")


def _uncompressed(name: str) -> PurePath:
    path = PurePath(name)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def format_of(name: str) -> str:
    path = _uncompressed(name)
    if re.search(r"idx\d-u?byte$", path.name.lower()):
        return "idx"
    return FORMATS.get(path.suffix.lower(), "text")


def stem_of(name: str) -> str:
    """The name without its endings, safe as a folder's name and as a Snakemake wildcard."""
    return re.sub(r'[\x00-\x1f/\\{}<>:"|?*]', "_", _uncompressed(name).stem).strip(" .") or "table"


def without_secrets(url: str) -> str:
    """Without the password or the query, where access tokens go."""
    return re.sub(r"(?<=://)[^/]*@|[?#].*", "", url)
