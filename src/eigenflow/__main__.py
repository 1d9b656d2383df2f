import os
import sys

# `python -m` puts the working folder first, where a random.py would hide the standard library's.
sys.path[:] = [folder for folder in sys.path if folder not in ("", os.getcwd())]

from eigenflow.cli.main import main  # noqa: E402

sys.exit(main())
