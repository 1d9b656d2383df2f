"""Finding the columns that are computed from others, and how."""
