"""Engines see integer codes and return indices, so none can change a residue or a name."""
