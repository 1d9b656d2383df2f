"""A reader for each format. Each gives a `RawTable`, and decides nothing about the columns."""
