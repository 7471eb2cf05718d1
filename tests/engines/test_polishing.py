import numpy as np

from betaalign_plugin.alignment import Layout
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.engines.polishing import polished
from betaalign_plugin.engines.routes import Job
from betaalign_plugin.engines.rows import Decoded
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.parallel import Work
from tests.sequences import AMINO_ACIDS, drawn, mutated


def test_a_shifted_stretch_goes_back_and_only_its_columns_lose_confidence():
    sequences = [PROTEIN.encode(mutated(drawn(60, 0, AMINO_ACIDS), 0.2, seed, AMINO_ACIDS)) for seed in range(8)]
    job = Job(sequences, Segmenter(Decoder([load_model("protein")])), Work())
    present = np.ones((8, 62), bool)
    present[0, 20:22] = present[1:, 30:32] = False
    residues = [np.full(60, 0.5, np.float32)] * 8
    result = polished(job._placer, Decoded(Layout.of(present), np.full(62, 0.8), residues), job.backbone_tree())
    assert result.layout.present().all()
    assert np.flatnonzero(result.confidence < 0.8).tolist() == list(range(20, 30))
