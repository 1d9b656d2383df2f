"""The `eigenflow` command."""
