"""Add any number of sequences to a reference alignment, whose columns stay as they are."""
