"""Where a block's numbers and text are kept: in memory, or in a folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenflow.maths.blocks import CACHE_CELLS, Array, cached_rows, slices
from eigenflow.maths.sparse import Matrix, compressed, dense, is_sparse

if TYPE_CHECKING:
    import polars as pl

# The series themselves have no names: polars would take a name like ^g.*$ for a pattern.
type Columns = dict[str, pl.Series]
type StoredColumns = list[pl.Series] | Path
WHOLE_TYPES = (np.uint8, np.int16, np.int32)


@dataclass(frozen=True)
class Sparse:
    """Compressed rows: the entries, their columns, and where each row starts."""

    parts: list[Array | Path]
    width: int

    def matrix(self) -> Matrix:
        data, indices, starts = (np.load(p, "r") if isinstance(p, Path) else p for p in self.parts)
        return compressed(data, indices, starts, self.width)


@dataclass(frozen=True)
class Coded:
    """Numbers beside categories, whose indicators are made only when they are read."""

    numbers: Array | Path | Sparse
    codes: Array | Path | Sparse  # a column for each category
    numeric: Array  # where the numbers go
    places: Array  # for each code, where its indicator goes; `width` for nowhere
    width: int

    def expanded(self, rows: Any) -> Array:
        """These rows as a dense matrix, with the categories' indicators."""
        numbers, codes = numbers_of(self.numbers, rows), numbers_of(self.codes, rows)
        dtype = numbers.dtype if len(self.numeric) else np.uint8
        matrix = np.zeros((self.width + 1, len(codes)), dtype)
        matrix[self.numeric] = numbers.T
        for column in codes.T:
            matrix[self.places[column], np.arange(len(codes))] = 1
        return matrix[:-1].T


@dataclass(frozen=True)
class Picked:
    """Some rows of other stored numbers."""

    numbers: StoredNumbers
    rows: Array


StoredNumbers = Array | Path | Sparse | Coded | Picked


@np.errstate(invalid="ignore", over="ignore")
def narrowest(block: Array) -> Array:
    """The same values in the smallest type that holds them exactly."""
    for dtype in (*WHOLE_TYPES, np.float32):
        if np.dtype(dtype).itemsize >= block.itemsize:
            break
        # The first rows rule out most types at no cost.
        if np.array_equal(block[:8].astype(dtype), block[:8], equal_nan=True):
            narrow = block.astype(dtype)
            if np.array_equal(narrow, block, equal_nan=dtype is np.float32):
                return narrow
    return block


@np.errstate(all="ignore")
def _fixed_point(block: Array) -> tuple[Array, Array] | None:
    """int32 values and a power of ten per column whose quotient is exactly `block`, if any are.

    That holds for most measurements written with up to eight digits, and halves their size.
    """
    if block.dtype != np.float64 or block.size < CACHE_CELLS:
        return None
    largest = np.abs(block[:: max(len(block) // 64, 1)]).max(axis=0)
    powers = 10.0 ** np.floor(np.log10(2**31 / 8 / np.where(largest > 0, largest, 1))).clip(0, 22)
    whole = np.empty(block.shape, np.int32, order="F")
    for columns in slices(block.shape[1], cached_rows(2 * len(block), 1)):
        scaled = block[:, columns] * powers[columns]
        np.rint(scaled, out=whole[:, columns], casting="unsafe")
        if (np.divide(whole[:, columns], powers[columns], out=scaled) != block[:, columns]).any():
            return None
    return whole, powers


def save_numbers(path: Path, block: Array) -> None:
    """Write an .npy file, followed by the columns' powers of ten if it is in fixed point."""
    block = narrowest(block)
    values, powers = _fixed_point(block) or (block, np.empty(0))
    with path.open("wb") as file:
        np.save(file, values)
        file.write(powers.tobytes())


def numbers_of(stored: StoredNumbers, rows: Any = slice(None), columns: Any = slice(None)) -> Array:
    """These rows and columns of stored numbers, as a dense array."""
    return dense(matrix_of(stored, rows, columns))


def coded_parts(stored: StoredNumbers, rows: Any = slice(None)) -> tuple[Array, Array] | None:
    """The numbers and the indicators' columns of these rows, if they are stored as `Coded`."""
    if isinstance(stored, Picked):
        return coded_parts(stored.numbers, stored.rows[rows])
    if not isinstance(stored, Coded):
        return None
    return numbers_of(stored.numbers, rows), stored.places[numbers_of(stored.codes, rows)]


def _is_all(index: Any) -> bool:
    return isinstance(index, slice) and index == slice(None)


def matrix_of(stored: StoredNumbers, rows: Any = slice(None), columns: Any = slice(None)) -> Matrix:
    """These rows and columns of stored numbers, sparse if they are stored so."""
    if isinstance(stored, Picked):
        return matrix_of(stored.numbers, stored.rows[rows], columns)
    if isinstance(stored, Sparse):
        matrix = stored.matrix() if _is_all(rows) else stored.matrix()[rows]
        return matrix if _is_all(columns) else matrix[:, columns]
    if isinstance(stored, Coded):
        return stored.expanded(rows)[:, columns]
    whole, powers = _mapped(stored) if isinstance(stored, Path) else (stored, None)
    is_either_slice = isinstance(rows, slice) or isinstance(columns, slice)
    values = whole[rows, columns] if is_either_slice else whole[np.ix_(rows, columns)]
    return values if powers is None else values / powers[columns]


def _mapped(path: Path) -> tuple[Array, Array | None]:
    """A memory-mapped .npy file, with the columns' powers of ten if it is in fixed point."""
    mapped = np.load(path, mmap_mode="r")
    end = mapped.offset + mapped.nbytes
    has_powers = path.stat().st_size > end
    return np.asarray(mapped), np.asarray(np.memmap(path, float, "r", end)) if has_powers else None


def columns_of(stored: StoredColumns | None, names: list[str], only: str | None = None) -> Columns:
    """Stored text columns, by name.

    `names` are those of all the stored columns, in their order.
    """
    if stored is None:
        return {}
    if not isinstance(stored, Path):
        return dict(zip(names, stored, strict=True))
    import polars as pl  # most stages need only the numbers

    with stored.open("rb") as file:
        frame = pl.read_ipc(file, columns=None if only is None else [names.index(only)])
    wanted = names if only is None else [only]
    return {name: column.alias("") for name, column in zip(wanted, frame, strict=True)}


@dataclass(frozen=True)
class Store:
    """Keeps blocks of numbers and text in a folder. With no folder, nothing touches the disk."""

    folder: Path | None = None

    def within(self, name: str) -> Store:
        """A store in a subfolder of this one."""
        return Store(self.folder / name) if self.folder else self

    def _path(self, name: str) -> Path:
        assert self.folder
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def keep_numbers(self, key: str, numbers: Matrix) -> Array | Path | Sparse:
        if is_sparse(numbers):
            parts: list[Any] = [narrowest(numbers.data), numbers.indices, numbers.indptr]
            for j, part in enumerate(parts if self.folder else []):
                np.save(path := self._path(f"{key}-{j}.npy"), part)
                parts[j] = path
            return Sparse(parts, numbers.shape[1])
        if self.folder is None:
            return narrowest(numbers)
        save_numbers(path := self._path(f"{key}.npy"), numbers)
        return path

    def keep_columns(self, key: str, columns: Iterable[pl.Series]) -> StoredColumns | None:
        import polars as pl

        if not (columns := list(columns)):
            return None
        if self.folder is None:
            return [column.alias("") for column in columns]
        frame = pl.DataFrame({str(j): column for j, column in enumerate(columns)})
        frame.write_ipc(path := self._path(f"{key}.arrow"))
        return path
