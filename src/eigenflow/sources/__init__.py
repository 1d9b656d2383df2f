"""The files that the settings name: finding them here, or fetching them."""
