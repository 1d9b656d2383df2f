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
PAUSE = 0.05  # seconds between looks for a free core


def is_core_free() -> bool:
    with open("/proc/loadavg") as file:
        running = int(file.read().split()[3].partition("/")[0])  # this process among them
    return running <= (os.cpu_count() or 1)


def has_jobs(wait: bool) -> bool:
    """Whether any job still runs, once those that have ended are cleared away."""
    try:
        while os.waitpid(-1, 0 if wait else os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def next_job(listener: socket.socket) -> socket.socket:
    """Returns in a new process for each job. Meanwhile it loads modules, if that slows no job."""
    waiting, pause = list(MODULES), 0.0
    while True:
        ready = select.select([sys.stdin, listener], [], [], pause if waiting else None)[0]
        is_over = sys.stdin in ready  # Snakemake has closed it, or has died
        pause = PAUSE if has_jobs(wait=is_over) and not is_core_free() else 0
        if is_over:
            os._exit(0)
        if not ready:
            if not pause:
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
    gc.set_threshold(50_000)  # imports make many objects, and hardly any garbage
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
