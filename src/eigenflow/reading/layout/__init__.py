"""Which rows of a text file or a sheet are the header, the data, and neither."""
