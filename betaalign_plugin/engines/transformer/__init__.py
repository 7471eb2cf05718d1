"""The paper's own transformer: its languages, its data for fairseq, and inference from fairseq's checkpoints."""
