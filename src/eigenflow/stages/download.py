"""Stage: fetch one source's files."""

import shutil
from pathlib import Path
from typing import Any

from eigenflow import downloads
from eigenflow.errors import EigenflowError


def download(files: list[dict[str, Any]], folder: Path) -> None:
    folder.mkdir()
    for file in files:
        try:
            shutil.copyfile(downloads.fetch(file), folder / file["name"])
        except downloads.Unreachable as error:
            raise EigenflowError(f"{error}. {downloads.how_to_supply(files)}") from None
