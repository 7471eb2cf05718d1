import shutil
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2]))  # benchmarks is not installed

from benchmarks.indelible import simulate_set
from benchmarks.masking import robinson_foulds


def test_robinson_foulds_ignores_the_root():
    assert robinson_foulds("((a,b),(c,(d,e)));", "(e:1,d:1,(c:1,(b:1,a:1):1):1);") == 0
    assert robinson_foulds("((a,b),(c,(d,e)));", "((a,c),(b,(d,e)));") == 0.5


@pytest.mark.skipif(not shutil.which("indelible"), reason="needs INDELible")
def test_a_simulated_codon_set_is_aligned_as_codons(tmp_path, betaalign):
    simulate_set("codon-short", 3, tmp_path)
    assert betaalign("align", tmp_path / "in", "-o", tmp_path / "out", "--codon").status == 0
    assert '"families": 3, "invalid": 0' in betaalign("score", tmp_path / "out", tmp_path / "ref", "--json").out
