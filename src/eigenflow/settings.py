"""The share of a data set's settings that reading and cleaning use."""

import codecs
from typing import Any

from eigenflow.errors import EigenflowError

CLEANING_DEFAULTS: dict[str, Any] = {
    "id": None,
    "labels": [],
    "target": None,
    "target_type": None,
    "columns": None,
    "exclude": [],
    "pivot": None,
    "recode": {},
    "transpose": False,
    "where": None,
    "derive": {},
    "transform": None,
    "missing": "error",
    "missing_rank": None,
}


def for_parsing(settings: dict[str, Any], read: dict[str, Any]) -> dict[str, Any]:
    pivot = settings["pivot"]
    keys = [pivot["index"], pivot["columns"]] if pivot else [settings["id"]]
    return {
        "read": read,
        "recode": settings["recode"],
        "transpose": settings["transpose"],
        "names": {
            "keys": [name for name in keys if name],
            "labels": [name for name in [*settings["labels"], settings["target"]] if name],
            "known": [pivot["values"]] if pivot else [],
        },
    }


# Every column of a metadata table is a label.
METADATA_PARSING = {
    "recode": {},
    "transpose": False,
    "names": {"keys": [], "labels": None, "known": []},
}


def complete_read(read: dict[str, Any]) -> dict[str, Any]:
    read = dict(read)
    if "column_names" in read:
        read["column_names"] = [str(name) for name in read["column_names"]]
    if read.get("separator") in ("tab", "\\t"):
        read["separator"] = "\t"
    try:
        codecs.lookup(read.get("encoding", "utf-8"))
    except LookupError:
        raise EigenflowError(
            f"`encoding` is '{read['encoding']}', which Python does not know."
        ) from None
    return read
