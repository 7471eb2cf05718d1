"""Train the encoders of the shipped models: `python -m betaalign_plugin.training.embeddings`."""
