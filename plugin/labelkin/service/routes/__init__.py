"""One module for each group of endpoints. Each has a `router`."""
