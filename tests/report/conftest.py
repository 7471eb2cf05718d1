import io

import numpy as np
import pytest

from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alignment.confidence import certainty_from
from betaalign_plugin.alphabet import NUCLEOTIDE
from betaalign_plugin.report import Report, write_report


@pytest.fixture
def report_of():
    """The report on typed rows, which are named s0, s1 and so on unless names are given."""

    def make(rows, confidence=1.0, samples=(), names=None, alphabet=NUCLEOTIDE, name="family", **options):
        names = names or [f"s{number}" for number in range(len(rows))]
        plain = Alignment.from_rows(names, rows)
        confidence, columns = np.ones(plain.width) * confidence, plain.layout.columns
        certainty = certainty_from([np.float32(confidence[own]) for own in columns], columns, plain.width)
        alignment = Alignment(plain.records, plain.layout, confidence, certainty)
        ensemble = (Alignment.from_rows(names, sample) for sample in samples)
        return Report.of(name, alignment, alphabet, ensemble, **{"models": ["nucleotide"], **options})

    return make


@pytest.fixture
def html_of():
    def render(report, command="betaalign align family.fa", **options):
        stream = io.StringIO()
        write_report(stream, report, command, **options)
        return stream.getvalue()

    return render
