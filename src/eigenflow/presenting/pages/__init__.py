"""The report and the index."""
