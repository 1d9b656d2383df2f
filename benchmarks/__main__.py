import argparse
import os
import platform
from pathlib import Path

from benchmarks import calibration, estimators, everyday, features, large, mixed, shapes, steps

SECTIONS = {
    "estimators": estimators,
    "large": large,
    "mixed": mixed,
    "shapes": shapes,
    "everyday": everyday,
    "features": features,
    "steps": steps,
    "calibration": calibration,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Prints Markdown tables.")
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default: all")
parser.add_argument("--folder", type=Path, default=Path("work/benchmarks"), help="needs 25 GB")
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()
arguments.folder.mkdir(parents=True, exist_ok=True)
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name in arguments.sections or SECTIONS:
    SECTIONS[name].run(arguments.folder.resolve(), arguments.repeats)
