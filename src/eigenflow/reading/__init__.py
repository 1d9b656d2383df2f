"""Files as people save them, read into blocks of numbers and text."""
