"""Stage: fetch one source's files."""

import json
import shutil
from pathlib import Path
from typing import Any

from eigenflow import downloads
from eigenflow.errors import EigenflowError


def download(files: list[dict[str, Any]], addresses: Path, folder: Path) -> None:
    folder.mkdir()
    urls = json.loads(addresses.read_bytes())
    for file in files:
        file = file | {"urls": list(dict.fromkeys(urls[file["sha256"]]))}
        try:
            shutil.copyfile(downloads.fetch(file), folder / file["name"])
        except downloads.Unreachable as error:
            raise EigenflowError(f"{error}. {downloads.how_to_supply(files)}") from None
