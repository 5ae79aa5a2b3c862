"""The HTTP service: suggestions, labels, search, feedback, Annif's API and the review page."""
