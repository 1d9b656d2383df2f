"""The findings in words, and the pages that show them."""
