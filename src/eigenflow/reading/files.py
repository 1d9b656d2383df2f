"""From a path to a parsed part, by the reader that the file's name calls for."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import polars as pl

from eigenflow.checksums import sha256_of
from eigenflow.errors import EigenflowError
from eigenflow.filenames import format_of
from eigenflow.reading.binary import read_idx, read_npy, read_parquet
from eigenflow.reading.delimited import read_delimited
from eigenflow.reading.numbers import Style
from eigenflow.reading.parts import Part, write_part
from eigenflow.reading.source import LineError, Source, damaged
from eigenflow.reading.transposition import transposed
from eigenflow.reading.workbook import read_workbook


def _open(path: Path, kind: str, settings: dict[str, Any], label_file: Path | None) -> Source:
    read = settings["read"]
    if kind == "npy":
        return read_npy(path, read, settings["transpose"])
    if kind == "idx":
        return read_idx(path, read, label_file)
    if kind == "parquet":
        return read_parquet(path)
    return read_workbook(path, read) if kind == "excel" else read_delimited(path, read)


def _parse(path: Path, folder: Path, settings: dict[str, Any], label_file: Path | None) -> Part:
    kind = settings["read"].get("format") or format_of(path.name)
    source = _open(path, kind, settings, label_file)
    comma_usual = source.comma_usual or settings["read"].get("comma_usual", False)
    style = Style(settings["read"].get("decimal", source.decimal), comma_usual, settings["recode"])
    names = dict(settings["names"])
    if label_file:
        names["labels"] = [*names["labels"], "label"]
    if settings["transpose"] and kind != "npy":
        id_name = next(iter(names["keys"]), None)
        source = transposed(source, style, id_name, [*names["keys"], *(names["labels"] or [])])
        names["keys"] = [*names["keys"], source.header[0]]
    part = write_part(source, path.name, folder, style, names)
    part.declared_labels = ["label"] if label_file else []
    return part


def parse_file(
    path: Path, folder: Path, settings: dict[str, Any], label_file: Path | None = None
) -> Part:
    """`settings` come from `eigenflow.settings.for_parsing`."""
    files = [path, label_file] if label_file else [path]
    for file in (file for file in files if not file.is_file()):
        raise EigenflowError(f"There is no file {file}. Check the path.")
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(1) as pool:
        checksums = pool.map(sha256_of, files)
        try:
            part = _parse(path, folder, settings, label_file)
        except EigenflowError as error:
            raise EigenflowError(f"{path}: {error}") from None
        except LineError as error:
            raise EigenflowError(f"{path}: In the table to transpose, {error.problem}") from None
        except UnicodeError:
            raise EigenflowError(
                f"{path}: This is not text in UTF-8, Windows-1252 or marked UTF-16. Name its "
                "encoding with `read: {encoding: ...}`, or its format with `read: {format: ...}`."
            ) from None
        except (EOFError, zipfile.BadZipFile, pl.exceptions.PolarsError) as error:
            if "os error" in str(error):
                raise  # the disk is at fault, not the file
            raise EigenflowError(f"{path}: {damaged(error)}") from None
        part.checksums = dict(zip((file.name for file in files), checksums, strict=True))
    part.save()
    return part
