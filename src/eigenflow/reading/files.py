"""From a path to a parsed file, by the reader that the file's name calls for."""

import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from eigenflow.base.checksums import sha256_of
from eigenflow.base.errors import EigenflowError
from eigenflow.base.filenames import format_of
from eigenflow.reading.formats.arrays import read_idx, read_npy
from eigenflow.reading.formats.arrow import read_arrow
from eigenflow.reading.formats.cell_ranger import read_cell_ranger, read_matrix_market
from eigenflow.reading.formats.delimited import read_delimited
from eigenflow.reading.formats.h5ad import read_h5ad
from eigenflow.reading.formats.labelled import read_labelled
from eigenflow.reading.formats.sparse import read_npz
from eigenflow.reading.formats.streams import undecodable
from eigenflow.reading.formats.workbook import read_workbook
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.parsing import parse
from eigenflow.reading.raw import RawTable, damaged
from eigenflow.tables.stores import Store

# Each is given the table's file, then any files of labels or names.
READERS: dict[str, Callable[[list[Path], Instructions], RawTable]] = {
    "text": lambda files, how: read_delimited(files[0], how),
    "excel": lambda files, how: read_workbook(files[0], how),
    "parquet": lambda files, how: read_arrow(files[0], how, is_parquet=True),
    "feather": lambda files, how: read_arrow(files[0], how, is_parquet=False),
    "spss": lambda files, how: read_labelled(files[0], is_spss=True),
    "stata": lambda files, how: read_labelled(files[0], is_spss=False),
    "npy": lambda files, how: read_npy(files[0], how.read, how.transpose),
    "mtx": read_matrix_market,
    "npz": lambda files, how: read_npz(files[0], how),
    "h5ad": lambda files, how: read_h5ad(files[0], how),
    "h5": lambda files, how: read_cell_ranger(files[0], how),
    "idx": lambda files, how: read_idx(files[0], how.read, *files[1:]),
}


def parse_file(files: list[Path], how: Instructions, store: Store) -> ParsedFile:
    """Read and store a table with the reader for its format.

    `files` are the table's, then any that hold its labels or names.
    """
    path = files[0]
    if folders := [file for file in files if not file.is_file()]:
        raise EigenflowError(
            f"{folders[0]} is not a file. Name a table's file, or several by a pattern."
        )
    with ThreadPoolExecutor(1) as pool:
        checksums = pool.map(sha256_of, files)
        try:
            reader = READERS[how.read.format or format_of(path.name)]
            parsed = parse(lambda: reader(files, how), path.name, how, store)
        except EigenflowError as error:
            raise EigenflowError(f"{path}: {error}") from None
        except UnicodeError:
            raise EigenflowError(f"{path}: {undecodable(path, how.read.encoding)}") from None
        except (EOFError, zipfile.BadZipFile, pl.exceptions.PolarsError) as error:
            if "os error" in str(error):
                raise  # the disk is at fault, not the file
            raise EigenflowError(f"{path}: {damaged(error)}") from None
        parsed.checksums = dict(zip((file.name for file in files), checksums, strict=True))
    return parsed
