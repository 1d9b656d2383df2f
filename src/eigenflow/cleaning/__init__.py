"""From parsed files to one table of complete numeric rows, with a record of each decision."""
