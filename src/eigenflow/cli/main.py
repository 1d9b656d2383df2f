"""The entry point."""

import sys

from eigenflow import progress
from eigenflow.cli.arguments import build_parser
from eigenflow.errors import explain


def main() -> int:
    progress.start("")
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    arguments = build_parser().parse_args(words[:end] or ["--help"])
    try:
        # Each command imports only what it needs.
        if arguments.command == "run":
            from eigenflow.cli.run import run

            return run(arguments, words[end + 1 :])
        from eigenflow.cli.project import project

        return project(arguments)
    except KeyboardInterrupt:
        print("\nStopped. The same command continues from here.", file=sys.stderr)
        return 130
    except Exception as error:
        if not (message := explain(error)):
            raise
        print(f"Error: {message}", file=sys.stderr)
        return 1
