"""The entry point."""

import atexit
import gc
import os
import signal
import sys

from eigenflow.base import progress
from eigenflow.base.errors import explain
from eigenflow.base.terminal import say
from eigenflow.cli.arguments import build_parser


def main() -> int:
    # Loading libraries makes many objects and hardly any garbage. Searching it, now or on the way
    # out, would take a tenth of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    progress.start("")
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    arguments = build_parser().parse_args(words[:end] or ["--help"])
    if getattr(arguments, "cores", None):  # before any library is loaded
        os.environ["OMP_NUM_THREADS"] = os.environ["POLARS_MAX_THREADS"] = str(arguments.cores)
    try:
        # Each command imports only what it needs.
        if arguments.command == "run":
            from eigenflow.cli.run import run

            return run(arguments, words[end + 1 :])
        if arguments.command == "clean":
            from eigenflow.cli.clean import clean

            return clean(arguments.folder)
        from eigenflow.cli.project import project

        return project(arguments)
    except KeyboardInterrupt as stop:
        say("\nStopped. The same command continues from here.", sys.stderr)
        return 128 + getattr(stop, "number", signal.SIGINT)
    except BrokenPipeError:  # as when the output goes to `head`
        return 128 + signal.SIGPIPE
    except BaseException as error:
        if not (message := explain(error)):
            raise
        say(f"Error: {message}", sys.stderr)
        return 1
