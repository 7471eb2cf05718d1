"""The cursor decoder, which aligns a few sequences at once."""
