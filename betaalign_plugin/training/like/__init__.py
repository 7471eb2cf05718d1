"""Estimate a scenario from unaligned families, and adapt a model to it."""
