"""10x Genomics' counts: a Matrix Market file with its features and barcodes, or an .h5 file."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError, listing, suggestion
from eigenflow.maths.sparse import Matrix, checked_rows
from eigenflow.reading.formats.h5ad import hdf5_file
from eigenflow.reading.formats.sparse import (
    distinct_names,
    load_matrix_market,
    sparse_table,
    unnamed_table,
)
from eigenflow.reading.formats.streams import open_bytes
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.raw import RawTable

GENES = "Gene Expression"
# What Cell Ranger puts in every sample's path.
_USUAL = re.compile(
    r"(?i)(sample_)?((filtered|raw)_\w+_bc_)?matri(x|ces)(_h5)?(\.\w+)*$|^(outs|count)$"
)


def _sample_name(path: Path) -> str:
    parts = (_USUAL.sub("", part).strip("_-. ") for part in reversed(path.absolute().parts))
    return next(filter(None, parts)).removesuffix(".h5")


def _chosen(types: list[str], wanted: str | None, notes: list[str]) -> list[int]:
    """The positions of the features of one type. Tags' counts would swamp those of genes."""
    kinds = {kind.casefold(): kind for kind in types}
    if (wanted or "").casefold() == "all" or (not wanted and len(kinds) == 1):
        return list(range(len(types)))
    if not (kind := kinds.get((wanted or GENES).casefold())):
        hint = suggestion(wanted or GENES, kinds.values())
        raise EigenflowError(
            f"No feature is {wanted or GENES}. Set `read: {{feature_type}}`. {hint}"
        )
    chosen = [j for j, own in enumerate(types) if own == kind]
    if others := [own for own in kinds.values() if own != kind]:
        notes.append(
            f"Read {kind}, and left out {len(types) - len(chosen):,} features of "
            f"{listing(others)}: "
            "see `feature_type`."
        )
    return chosen


def _table(
    path: Path, cells: Matrix, features: list[list[str]], barcodes: list[str], how: Instructions
) -> RawTable:
    """`cells` has a row for each barcode. A feature is its id, and any name and type."""
    notes = ["Its cells are the rows, and its features the columns."]
    types = [own[2] if len(own) > 2 else GENES for own in features]
    if len(chosen := _chosen(types, how.read.feature_type, notes)) < len(features):
        cells, features = cells.tocsr()[:, chosen], [features[j] for j in chosen]
    names = distinct_names([own[:2][-1] for own in features], (own[0] for own in features), notes)
    samples = pl.Series([_sample_name(path)] * len(barcodes), dtype=pl.Categorical)
    raw = sparse_table(cells, names, {"barcode": pl.Series(barcodes), "sample": samples})
    raw.notes, raw.sample_label = notes, raw.header[1]
    return raw


def _lines(path: Path, expected: int, what: str) -> list[list[str]]:
    with open_bytes(path) as stream:
        lines = [line.split("\t") for line in stream.read().decode().splitlines() if line]
    if len(lines) != expected:
        raise EigenflowError(
            f"{path.name} has {len(lines):,} lines, and the matrix {expected:,} {what}."
        )
    return lines


def read_matrix_market(files: list[Path], how: Instructions) -> RawTable:
    """Read a Matrix Market file. With features and barcodes after it, the cells are the rows."""
    matrix = load_matrix_market(files[0])
    if len(files) > 1:
        features = _lines(files[1], matrix.shape[0], "rows")
        barcodes = [line[0] for line in _lines(files[2], matrix.shape[1], "columns")]
        return _table(files[0], matrix.T, features, barcodes, how)
    if "matrix.mtx" in files[0].name.lower() and not (how.transpose or how.read.format):
        raise EigenflowError(
            "This is named like 10x's counts, whose rows are genes, but its features.tsv and "
            "barcodes.tsv are not both beside it. Put them there; or set `transpose: true` to "
            "analyse the cells without names; or, if its rows are the samples, "
            "`read: {format: mtx}`."
        )
    return unnamed_table(matrix, how)


def read_cell_ranger(path: Path, how: Instructions) -> RawTable:
    with hdf5_file(path) as file:
        groups = [own for own in file.values() if "barcodes" in getattr(own, "keys", list)()]
        if len(groups) != 1:
            raise EigenflowError(
                "This .h5 file is not Cell Ranger's counts for one genome. If it is AnnData, set "
                "`read: {format: h5ad}`; else save its table as Parquet or CSV."
            )
        group = groups[0]
        parts = ["features/id", "features/name", "features/feature_type"]
        parts = parts if "features" in group else ["genes", "gene_names"]  # before version 3
        features = np.column_stack([group[part].asstr()[:] for part in parts]).tolist()
        barcodes = group["barcodes"].asstr()[:].tolist()
        data, indices, starts = (group[part][:] for part in ("data", "indices", "indptr"))
        cells = checked_rows(data, indices, starts, len(features))
    return _table(path, cells, features, barcodes, how)
