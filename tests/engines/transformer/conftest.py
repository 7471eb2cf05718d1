from pathlib import Path

import numpy as np
import pytest

from betaalign_plugin.engines.transformer.languages import Source, Target, dictionaries
from betaalign_plugin.engines.transformer.weights import (
    SPECIAL_TOKENS,
    Architecture,
    Description,
    Scope,
    Stack,
    Transformer,
)

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def untrained():
    """A transformer of random weights, which knows nothing of valid alignments."""

    def build(source=Source.CONCAT, target=Target.SPACES, letters="ACGT", positions=1024, seed=0, **scope):
        tokens = [(*SPECIAL_TOKENS, *side) for side in dictionaries(source, target, letters)]
        stack, rng = Stack(1, 8, 8, 2, False, False, positions), np.random.default_rng(seed)
        architecture = Architecture(stack, stack, "relu", True, False)
        tensors = {
            name: rng.standard_normal(shape, np.float32) for name, shape in architecture.shapes(*map(len, tokens))
        }
        return Transformer(Description(architecture, *tokens, Scope(**scope)), tensors)

    return build


@pytest.fixture(scope="session")
def fairseq_programs():
    if not (folder := ROOT / ".fairseq/bin").is_dir():
        pytest.skip("fairseq is not installed; scripts/setup-fairseq provides it")
    return folder
