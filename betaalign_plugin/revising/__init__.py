"""Merge and refine alignments that exist."""
