"""The folder that a run works in: whose its files are, which are current, and who is using it."""
