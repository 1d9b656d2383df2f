"""Pure functions from a table to typed results, gathered in an `Analysis`."""
