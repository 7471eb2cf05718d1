"""The sizes that the engines take."""

# What the decoder takes at once. Larger input is cut into segments and clades.
DECODER_ROWS = 24
DECODER_LENGTH = 2000
