"""The whole analysis from Python: `analyze` and `load`."""
