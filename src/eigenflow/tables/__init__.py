"""Tables in memory or on disk, and the files that hold them. No statistics."""
