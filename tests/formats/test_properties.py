"""Any file gives a valid alignment or a clear error."""

import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Alignment
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.errors import InputError
from betaalign_plugin.formats import Format, read_alignment, read_records, write_alignment
from betaalign_plugin.options import AlignOptions
from betaalign_plugin.prepare.intake import LIMITS

quick = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
LETTERS = {"nucleotide": "ACGTUacgtuNRYX?", "protein": "ACDEFGHIKLMNPQRSTVWYBZJUOX?*mkvl"}
headers = st.binary(max_size=12).map(lambda raw: raw.translate(None, b"\0\r\n").decode(errors="surrogateescape"))
fragments = st.sampled_from(
    [
        *(b">", b">a\n", b"@a\n", b"+\n", b"\n", b"\r", b" ", b";", b"'", b"[", b"ACGT", b"MKVLE", b"-", b".", b"7"),
        *(b"\xff", b"\x1f\x8b", b"//\n", b"2 4\n", b"a ACGT\n", b"b AC-T\n", b"CLUSTAL\n\n", b"# STOCKHOLM 1.0\n"),
        *(b"LOCUS       a\nORIGIN\n", b"ID   a\nSQ   \n", b"end;\n", b"#=GS a DE x\n"),
        *(b"MSF: 4 Type: P\n", b"Name: a Len: 4 Check: 0 Weight: 1\n", b">P1;a\n", b"*\n", b"2 4 GI\n", b"\0"),
        b"#NEXUS\nbegin data; dimensions ntax=2 nchar=4; matrix\n",
    ]
)


@pytest.fixture(scope="module")
def aligner():
    return Aligner(AlignOptions(samples=2))


@st.composite
def families(draw, letters):
    first = draw(st.text(letters, min_size=1, max_size=40))
    return [(draw(headers), row) for row in [first, *draw(st.lists(st.text(letters, max_size=40), max_size=4))]]


@st.composite
def alignments(draw):
    width = draw(st.integers(1, 70))
    rows = [draw(st.text(LETTERS["protein"] + gap, min_size=width, max_size=width)) for gap in ("", "-", "-")]
    return Alignment.from_rows([draw(headers) for _ in rows], rows)


@quick
@given(data=st.data(), alphabet=st.sampled_from(list(LETTERS)), end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]))
def test_removing_the_gaps_gives_back_the_input(betaalign, write, data, alphabet, end):
    family, width = data.draw(families(LETTERS[alphabet])), data.draw(st.integers(1, 40))
    lines = [
        line
        for header, letters in family
        for line in (f">{header}", *(letters[i : i + width] for i in range(0, len(letters), width)))
    ]
    path = write(
        "in", data.draw(st.sampled_from([bytes, gzip.compress]))(end.join(lines).encode(errors="surrogateescape"))
    )
    out = betaalign("align", path, "--alphabet", alphabet, "--samples", 2).out.split("\n")[:-1]
    assert [(header[1:], row.replace("-", "")) for header, row in zip(out[::2], out[1::2], strict=True)] == family
    assert all(set(column) != {"-"} for column in zip(*out[1::2], strict=True))


@settings(quick, max_examples=600)
@given(content=st.lists(fragments, max_size=12).map(b"".join) | st.binary(max_size=40))
def test_any_bytes_align_or_are_refused(write, aligner, content):
    try:
        records = read_records(write("in", content), LIMITS)
        rows = list(aligner.align(records).alignment.rows())
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert [row.replace("-", "") for row in rows] == [record.letters for record in records]


@quick
@given(alignment=alignments(), format=st.sampled_from([format for format in Format if format is not Format.A2M]))
def test_what_we_write_we_read_back(write, alignment, format):
    stream = io.StringIO()
    write_alignment(stream, alignment, format, PROTEIN)
    refused = {Format.PHYLIP: "BJOUZ", Format.NEXUS: "BJOUZ*"}.get(format, "")
    expected = [row.translate(str.maketrans(refused, "X" * len(refused))) for row in alignment.rows()]
    assert list(read_alignment(write("out", stream.getvalue())).rows()) == expected
