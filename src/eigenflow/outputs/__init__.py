"""The result tables: each declared once, with how it is built and written."""
