"""`eigenflow clean`: remove what eigenflow wrote in a folder, and nothing else."""

from contextlib import chdir
from pathlib import Path

from eigenflow.base.terminal import say
from eigenflow.folder.ledger import LEDGER
from eigenflow.folder.ownership import remove_ours
from eigenflow.folder.session import lock_workflow


def clean(folder: Path) -> int:
    if not (folder / LEDGER).is_dir():
        say(f"eigenflow has no record of writing anything in {folder}.")
        return 0
    with chdir(folder), lock_workflow():
        remove_ours(Path())
    return 0
