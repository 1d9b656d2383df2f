"""What the Snakefile needs to know. It is imported on every start, so it imports no numerics."""
