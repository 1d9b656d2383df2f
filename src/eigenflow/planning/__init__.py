"""What the Snakefile needs to know. Of the slow libraries, it imports only NumPy."""
