"""The folder that a run works in: whose its files are, and who is using it."""
