"""The tables that an analysis reads: in files, or in memory."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenflow.base.checksums import status_of
from eigenflow.base.errors import EigenflowError
from eigenflow.settings.keys import Read
from eigenflow.tables.stores import Store

if TYPE_CHECKING:
    from eigenflow.reading.instructions import Instructions
    from eigenflow.reading.parsed_file import ParsedFile


class FileInput:
    """A table's file, then any with its labels or names, as they were when this was made."""

    def __init__(self, files: list[Path], read: Read) -> None:
        self._files, self.read, self._folder = files, read, Path.cwd()
        if absent := [file for file in files if not file.exists()]:
            raise EigenflowError(f"There is no file {absent[0]}. Check the path.")
        self._statuses = [status_of(file) for file in files]

    @property
    def files(self) -> list[Path]:
        """The paths as they were named, or absolute if the working directory has changed since."""
        return (
            self._files if Path.cwd() == self._folder else [self._folder / f for f in self._files]
        )

    def _check_unchanged(self) -> None:
        for file, status in zip(self.files, self._statuses, strict=True):
            if not file.exists() or status_of(file) != status:
                raise EigenflowError(
                    f"{file} has changed since the analysis was started. Start it again."
                )

    def parse(self, how: Instructions, store: Store) -> ParsedFile:
        from eigenflow.reading.files import parse_file

        self._check_unchanged()
        parsed = parse_file(self.files, how, store)
        self._check_unchanged()
        return parsed


@dataclass(frozen=True)
class MemoryInput:
    """A frame, an array or a sparse matrix. It never touches the disk."""

    table: Any
    read: Read

    def parse(self, how: Instructions, store: Store) -> ParsedFile:
        from eigenflow.reading.memory import parse_in_memory

        return parse_in_memory(self.table, how)


type Input = FileInput | MemoryInput


@dataclass(frozen=True)
class Inputs:
    """The inputs of one analysis: the table's parts, its metadata and any new tables."""

    table: list[Input] = field(default_factory=list)  # the parts of one table
    metadata: list[Input] = field(default_factory=list)
    new_tables: dict[str, Input] = field(default_factory=dict)  # by the stem of each file

    @property
    def files(self) -> list[Path]:
        every = [*self.table, *self.metadata, *self.new_tables.values()]
        return [file for own in every if isinstance(own, FileInput) for file in own.files]
