"""One typed definition of each setting. The schema, defaults and options follow from it."""
