"""Fetching a file by its checksum, from the cache, the mirror folder or the network."""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eigenflow.base.errors import EigenflowError
from eigenflow.base.filenames import COMPRESSED, shareable

CACHE = Path("data/downloads")
TIMEOUT_SECONDS = 30
RETRIES = 2


class Unreachable(EigenflowError):
    """The error for a file that may exist, but cannot be had here and now."""


def is_offline() -> bool:
    return os.environ.get("EIGENFLOW_OFFLINE", "") not in ("", "0")


@dataclass(frozen=True)
class Download:
    name: str
    sha256: str
    urls: list[str] = field(repr=False)  # to try in turn; they may hold secrets

    @property
    def cached(self) -> Path:
        return CACHE / self.sha256[:16] / self.name

    @property
    def mirrored(self) -> Path | None:
        mirror = os.environ.get("EIGENFLOW_MIRROR")
        return Path(mirror, self.name) if mirror and Path(mirror, self.name).is_file() else None


def _wrong_checksum(origin: object, file: Download) -> EigenflowError:
    return EigenflowError(
        f"{origin} does not have the SHA-256 checksum {file.sha256}, so it was not used. Get "
        "the file again, or update `sha256` if it was meant to change."
    )


def _packing(path: Path) -> dict[str, Any]:
    """The request options that keep a compressed file packed while it is downloaded.

    Some servers call a .gz file's own packing its transfer's. The checksum is of the .gz.
    """

    def leave_packed(response: Any, **_: Any) -> None:
        response.raw.headers.pop("Content-Encoding", None)

    if path.suffix.lower() not in COMPRESSED:
        return {}
    return {"headers": {"Accept-Encoding": "identity"}, "hooks": {"response": leave_packed}}


def fetch(file: Download) -> Path:
    """The cached file, which is fetched first if need be. It appears whole or not at all."""
    import pooch  # slow to import, and a run with nothing to do never gets here
    import requests

    path, checksum = file.cached, file.sha256
    if path.is_file() and pooch.file_hash(str(path)) == checksum:
        return path
    if copy := file.mirrored:
        if pooch.file_hash(str(copy)) != checksum:
            raise _wrong_checksum(copy, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            shutil.copyfile(copy, Path(scratch, "copy")).replace(path)
        return path
    if is_offline():
        raise Unreachable(f"{file.name} is not on this machine, and EIGENFLOW_OFFLINE is set")

    pooch.get_logger().setLevel("WARNING")
    path.parent.mkdir(parents=True, exist_ok=True)
    problems = []
    for url in file.urls:
        store = pooch.Pooch(path.parent, "", {path.name: checksum}, {path.name: url}, RETRIES)
        downloader = pooch.HTTPDownloader(
            progressbar=True, timeout=TIMEOUT_SECONDS, chunk_size=1 << 16, **_packing(path)
        )
        try:
            return Path(store.fetch(path.name, downloader=downloader))
        except requests.HTTPError as error:
            problems.append(
                f"{shareable(url)} (HTTP {getattr(error.response, 'status_code', 'error')})"
            )
        except requests.RequestException as error:
            problems.append(f"{shareable(url)} ({type(error).__name__})")
        except ValueError:
            raise _wrong_checksum(shareable(url), file) from None
    raise Unreachable(f"could not download {' or '.join(problems)}")


def how_to_supply(files: list[Download]) -> str:
    names = ", ".join(dict.fromkeys(file.name for file in files))
    return f"Run again with a network, or put {names} in a folder and set EIGENFLOW_MIRROR to it."


def fetch_required(file: Download, all_files: list[Download]) -> Path:
    try:
        return fetch(file)
    except Unreachable as error:
        raise EigenflowError(f"{error}. {how_to_supply(all_files)}") from None
