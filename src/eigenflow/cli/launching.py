"""Starting Snakemake, and stopping it with all its jobs."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import FrameType

from eigenflow.base.errors import EigenflowError, killed_by
from eigenflow.base.terminal import printable
from eigenflow.folder.messages import MESSAGES_VARIABLE, Messages
from eigenflow.folder.ownership import publish
from eigenflow.folder.writing import drafts
from eigenflow.planning.locations import SNAKEFILE

LOG = Path("logs/snakemake.log")
SECONDS_TO_STOP = 20  # a cluster's jobs are cancelled in this time


class Stopped(KeyboardInterrupt):
    """The command was told to end by a signal."""

    def __init__(self, number: int) -> None:
        self.number = number


def stop_on_signals() -> None:
    def stop(number: int, frame: FrameType | None) -> None:
        raise Stopped(number)

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)


def _stop(workflow: subprocess.Popen[bytes]) -> None:
    """On SIGTERM alone, Snakemake would wait for its jobs. SIGINT makes it cancel a cluster's."""
    import psutil

    family = []
    with suppress(psutil.NoSuchProcess):
        top = psutil.Process(workflow.pid)
        top.send_signal(signal.SIGINT)
        top.terminate()
        family = [top, *top.children(recursive=True)]
    for job in family[1:]:
        with suppress(psutil.NoSuchProcess):
            if any(word.endswith(".py") for word in job.cmdline()):  # a rule's script
                job.terminate()
    with suppress(subprocess.TimeoutExpired):
        workflow.wait(SECONDS_TO_STOP)
    for survivor in family:
        with suppress(psutil.NoSuchProcess):
            survivor.kill()


def _command(config: Path, folder: Path, cores: int, extra: list[str]) -> list[str]:
    # -P: a random.py in the working folder must not take the place of the standard library's.
    command = [sys.executable, "-P", "-m", "snakemake", *extra, "--snakefile", str(SNAKEFILE)]
    # The workflow has a lock of its own, which a kill does not leave behind.
    command += ["--nolock", "--rerun-incomplete", "--directory", str(folder.resolve())]
    command += ["--configfile", str(config.resolve())]
    if not any(word.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for word in extra):
        command += ["--cores", str(cores)]
    if not any(word.startswith("--scheduler") for word in extra):
        command += ["--scheduler", "greedy"]  # the default starts a solver for every choice of jobs
    return command


def _unexplained(status: int, log: Path) -> EigenflowError:
    text = log.read_text(errors="replace")
    rules = re.findall(r"^Error in rule (\w+):", text, re.MULTILINE)
    signals = re.findall(r"Signals\.\w+: (\d+)|exit status (1[3-5]\d)", text)
    if status < 0:
        return EigenflowError(killed_by("snakemake", -status))
    if rules and signals:
        direct, by_shell = signals[0]
        return EigenflowError(killed_by(rules[0], int(direct) if direct else int(by_shell) - 128))
    ending = printable("\n".join(line[:300] for line in text.splitlines()[-8:]))
    stage = f" in the stage {rules[0]}" if rules else ""
    return EigenflowError(
        f"The run stopped early{stage}; the same command continues it. {log} ends:\n{ending}"
    )


def launch(
    config: Path,
    folder: Path,
    cores: int,
    extra: list[str],
    messages: Messages,
    variables: dict[str, str],
) -> int:
    # PYTHONSAFEPATH is -P for the copies of itself that Snakemake starts on a cluster.
    variables = variables | {MESSAGES_VARIABLE: str(messages.path), "PYTHONSAFEPATH": "1"}
    log = folder / LOG
    with drafts([log]) as stand_ins, stand_ins[log].open("w") as file:
        workflow = subprocess.Popen(
            _command(config, folder, cores, extra),
            env=os.environ | variables,
            stderr=None if extra else file,  # whoever passes Snakemake options wants its output
        )
        try:
            status = workflow.wait()
        except KeyboardInterrupt:
            _stop(workflow)
            raise
        finally:
            publish(stand_ins, "workflow", {})
    if status and not extra and not any("Error" in message for message in messages.read()):
        raise _unexplained(status, log)
    return status
