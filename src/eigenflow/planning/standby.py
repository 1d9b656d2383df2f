"""Starting the process that spares this machine's jobs their imports."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress

from eigenflow.planning.locations import PACKAGE, ROOT, WORKFLOW

ADDRESS_VARIABLE = "EIGENFLOW_STANDBY"  # for launch.sh; set it to nothing to do without


def start_standby(python: str) -> None:
    """It lasts as long as this process. Only Linux can copy one that has loaded BLAS."""
    if sys.platform != "linux" or os.environ.get(ADDRESS_VARIABLE) == "":
        return
    variables = os.environ | {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
    if ROOT != PACKAGE:  # as launch.sh does for a checkout
        paths = [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    # Without it jobs are only slower, so a temporary folder that takes no socket is no error.
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        folder = tempfile.TemporaryDirectory(prefix="eigenflow-")  # closed to other users
        atexit.register(folder.cleanup)
        listener.bind(address := os.path.join(folder.name, "standby"))
        listener.listen()
        standby = subprocess.Popen(
            [python, "-P", WORKFLOW / "launching" / "standby.py", str(listener.fileno())],
            env=variables,
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(standby.communicate)
        os.environ[ADDRESS_VARIABLE] = address
