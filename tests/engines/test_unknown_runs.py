"""Laying runs of unknown residues over columns."""

import numpy as np

from betaalign_plugin.engines.draft import INSERTED
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.unknown_runs import lay_runs


def test_two_runs_around_inserted_residues_take_different_columns():
    known, row = np.array([0, 1, INSERTED, INSERTED, 6, 7], np.int32), Row(np.zeros(6, np.uint8), breaks=(2, 4))
    columns = lay_runs(known, row, [(2, 5), (7, 10)], np.zeros(8, bool))
    assert columns.tolist() == [0, 1, 2, 3, 4, INSERTED, INSERTED, 5, INSERTED, INSERTED, 6, 7]
