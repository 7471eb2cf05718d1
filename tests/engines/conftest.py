import numpy as np
import pytest

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Record
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.parallel import Work
from betaalign_plugin.simulation import parse_scenario, simulate


@pytest.fixture(scope="session")
def aligned():
    """Align sequences or records, and check that the result is valid."""

    def align(sequences, threads=1, **options):
        records = [Record(f"s{k}", row) if isinstance(row, str) else row for k, row in enumerate(sequences)]
        alignment = Aligner(AlignOptions(**options)).align(records, Request(work=Work(threads))).alignment
        assert [row.replace("-", "") for row in alignment.rows()] == [record.letters for record in records]
        assert alignment.layout.present().any(axis=0).all()
        assert alignment.confidence.shape == (alignment.layout.width,)
        assert ((alignment.confidence >= 0) & (alignment.confidence <= 1)).all()
        return alignment

    return align


@pytest.fixture(scope="session")
def simulated():
    def draw(alphabet="nucleotide", seed=0, **keys):
        text = "\n".join(f"{key} = {value!r}" for key, value in {"format": 1, "alphabet": alphabet, **keys}.items())
        return simulate(parse_scenario(text), np.random.default_rng(seed))

    return draw


@pytest.fixture
def letters():
    """Random letters, different at each call."""
    rng = np.random.default_rng(0)
    return lambda count, choices="ACGT": "".join(rng.choice(list(choices), count))


@pytest.fixture
def mutated():
    rng = np.random.default_rng(1)

    def mutate(text, rate=0.05, choices="ACGT"):
        return "".join(np.where(rng.random(len(text)) < rate, rng.choice(list(choices), len(text)), list(text)))

    return mutate
