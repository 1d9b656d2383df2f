"""Loads the libraries once, and runs each of this machine's jobs in a copy of itself.

Importing them takes longer than most jobs do. Snakemake still decides what runs and when: a job's
command is hand_over.py, which passes its script here and waits. Usage: LISTENING_DESCRIPTOR.
"""

import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from eigenflow.maths.blocks import use_threads

# In the order in which jobs need them. Not polars or pyarrow: they start threads as they load, and
# a process that has threads cannot be copied safely.
MODULES = [
    "eigenflow.stages.gathering",
    "eigenflow.presenting.tables",
    "scipy.special",
    "matplotlib",
    "matplotlib.axes",
    "eigenflow.presenting.figures.drawing",
    "matplotlib.backends.backend_svg",
    "eigenflow.presenting.pages.page",
]


def next_job(listener: socket.socket) -> socket.socket:
    """Returns in a new process for each job. Between jobs, the next module is loaded."""
    waiting = list(MODULES)
    while True:
        ready = select.select([sys.stdin, listener], [], [], 0 if waiting else None)[0]
        is_over = sys.stdin in ready  # Snakemake has closed it, or has died
        with suppress(ChildProcessError):
            while os.waitpid(-1, 0 if is_over else os.WNOHANG)[0]:
                pass
        if is_over:
            os._exit(0)
        if not ready:
            import_module(waiting.pop(0))
            gc.freeze()  # a search for garbage would make each job copy all these pages
            continue
        connection = listener.accept()[0]
        if not os.fork():
            listener.close()
            return connection
        connection.close()


def watch(worker: int, connection: socket.socket) -> NoReturn:
    """Stops the job if its command is stopped, and otherwise tells the command how it ended."""

    def stop_with_command() -> None:
        with suppress(ConnectionError):
            connection.recv(1)
        os.kill(worker, signal.SIGTERM)

    threading.Thread(target=stop_with_command, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    connection.send(bytes([128 - status if status < 0 else status]))
    os._exit(0)


def main() -> None:
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the jobs
    connection = next_job(socket.socket(fileno=int(sys.argv[1])))
    streams = socket.recv_fds(connection, 1, 3)[1]
    with connection.makefile("rb") as file:
        sys.argv, folder, variables = json.loads(file.readline())
    connection.send(b"+")
    if worker := os.fork():
        watch(worker, connection)

    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    use_threads(int(variables["POLARS_MAX_THREADS"]))
    signal.signal(signal.SIGINT, on_interrupt)
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
