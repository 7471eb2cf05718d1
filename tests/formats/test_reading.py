import bz2
import gzip
import lzma
import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from xopen import xopen

from betaalign_plugin.errors import InputError
from betaalign_plugin.formats import Limits, read_alignment, read_records
from betaalign_plugin.formats.reference import read_reference
from betaalign_plugin.formats.text import CHUNK

RECORDS = [("one", "ACGTACGTACgtacgtAC"), ("two", "ACGTTTACGTACGTACGTAC"), ("three", "ACGUACNNRYACGTAC")]
ROWS = ["ACGT--ACGTACgtacgtAC", "ACGTTTACGTACGTACGTAC", "ACGU--ACNNRY--ACGTAC"]
FASTA = "".join(f">{name}\n{letters}\n" for name, letters in RECORDS)
FASTQ = "".join(f"@{name}\n{letters}\n+\n>{'@' * (len(letters) - 1)}\n" for name, letters in RECORDS)
GENBANK = "".join(
    f"LOCUS       {name:16}{len(letters):12} bp    DNA     linear   UNK 01-JAN-1980\n"
    f"DEFINITION  .\nACCESSION   {name}\nFEATURES             Location/Qualifiers\n     source          1..5\n"
    f"ORIGIN      \n        1 {letters[:10]} {letters[10:]}\n//\n"
    for name, letters in RECORDS
)
EMBL = "".join(
    f"ID   {name}; ; linear; DNA; ; UNC; {len(letters)} BP.\nXX\nAC   {name};\nXX\n"
    f"SQ   Sequence {len(letters)} BP;\n     {letters[:10]} {letters[10:]:50} {len(letters)}\n//\n"
    for name, letters in RECORDS
)
CLUSTAL = """CLUSTAL W (1.83) multiple sequence alignment

one      ACGT--ACGT 8
two      ACGTTTACGT 10
three    ACGU--ACNN 8
         ***   **

one      ACgtacgtAC 18
two      ACGTACGTAC 20
three    RY--ACGTAC 16
             ******
"""
STOCKHOLM = """# STOCKHOLM 1.0
#=GF ID family

one      ACGT..ACGT
two      ACGTTTACGT
three    ACGU..ACNN
#=GC SS_cons <<<....>>>

one      ACgtacgtAC
two      ACGTACGTAC
three    RY--ACGTAC
#=GC SS_cons ..........
//
"""
PHYLIP = """ 3 20
one       ACGT- -ACGT
two       ACGTT TACGT
three     ACGU- -ACNN

ACgta cgtAC
ACGTA CGTAC
RY--A CGTAC
"""
NEXUS = """#NEXUS
[a comment; with > signs]
begin data;
  dimensions ntax=3 nchar=20;
  format datatype=dna interleave gap=- matchchar=.;
  matrix
  one   ACGT--ACGT
  two   ....TT....
  three ...U--..NN

  one   ACgtacgtAC
  two   ACGTACGTAC
  three RY--ACGTAC
  ;
end;
begin sets; unknown_command 1-3; end;
"""
MSF = """!!NA_MULTIPLE_ALIGNMENT 1.0

 x.msf  MSF: 20  Type: N  May 3, 2001  Check: 0 ..

 Name: one oo  Len: 20  Check: 0  Weight: 1.00
 Name: two oo  Len: 20  Check: 0  Weight: 1.00
 Name: three oo  Len: 20  Check: 0  Weight: 1.00

//

       1       10
one    ACGT. .ACGT
two    ACGTT TACGT
three  ACGU~ ~ACNN

one    ACgta cgtAC
two    ACGTA CGTAC
three  RY--A CGTAC
"""
PIR = "".join(f">DL;{name}\n\n{row[:10]} {row[10:]}\n*\n" for (name, _), row in zip(RECORDS, ROWS, strict=True))
IMGT = EMBL.replace("; ; linear; DNA; ; UNC;", "; ; standard; DNA; HUM;")
UNIPROT = "".join(
    f"ID   X_HUMAN    Reviewed;    {len(letters)} AA.\nAC   {name}; Q1;\nGN   odd\nCC   -!- A note.\n"
    f"SQ   SEQUENCE   {len(letters)} AA;  1 MW;  0 CRC64;\n     {letters[:10]} {letters[10:]}\n//\n"
    for name, letters in RECORDS
)
ALIGNED = {"msf": MSF, "clustal": CLUSTAL, "stockholm": STOCKHOLM, "phylip": PHYLIP, "nexus": NEXUS}
FORMATS = {"fasta": FASTA, "fastq": FASTQ, "genbank": GENBANK, "embl": EMBL, **ALIGNED}
FORMATS |= {"pir": PIR, "imgt": IMGT, "uniprot": UNIPROT}
SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank lines around": lambda text: f"\n \n{text}\n\n \n",
    "double-spaced": lambda text: text.replace("\n", "\n\n"),
    "title": lambda text: "My sequences, 3 May\n" + text,
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "comment above": lambda text: "; ACGTACGT was left out\n" + text,
}


@pytest.fixture
def read(write):
    def read_content(content, *options, name="in.txt"):
        return [(record.header, record.letters) for record in read_records(write(name, content), *options)]

    return read_content


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_however_it_was_saved(read, format, saved_as):
    assert read(SAVED_AS[saved_as](FORMATS[format])) == RECORDS


@pytest.mark.parametrize("format", ALIGNED)
def test_an_alignment_keeps_its_columns(write, format):
    assert list(read_alignment(write("in", ALIGNED[format])).rows()) == ROWS


def test_a_ragged_alignment_is_refused(write):
    with pytest.raises(InputError, match=r"in.fa: not an alignment: record 2 \('two'\) has 20 columns"):
        read_alignment(write("in.fa", FASTA))


@pytest.mark.parametrize(
    "body",
    [
        "AC\nGTA\nCGTAC\n",
        "ACGTA CGTAC\t\n",
        "  1 ACGTA\n  6 CGTAC 10\n",
        "101 ACGTA CGTAC 110\n",
        "1ACGTA\n6CGTAC10\n",
        "; a comment, 2\nACGTA\n  ;another\n# and this\nCGTAC\n",
        "--AC.GT~~ACGTAC-\n",
        "ACGTA\u00a0CGTAC\u200b\n",
    ],
)
def test_what_surrounds_fasta_letters(read, body):
    assert read(f">a\n{body}>b\n{body}") == [("a", "ACGTACGTAC"), ("b", "ACGTACGTAC")]


@pytest.mark.parametrize(
    "title",
    ["CLUSTAL input", "LOCUS list", "ID   numbers", "@home", "3 20", "#NEXUS export", "HEMOGLOBIN", "-" * 30, "Data"],
)
def test_a_title_is_not_taken_for_a_format_or_a_record(read, title):
    assert read(f"{title}\n{FASTA}") == RECORDS


def test_a_skipped_title_is_reported(read):
    warnings = []
    read(f"; not this\nGlobins\n{FASTA}", Limits(9, 99, 99), warnings.append)
    assert warnings == ["skipped the text above the first record, from 'Globins'"]


def test_concatenated_files_with_byte_order_marks(read):
    assert read(f"\ufeff{FASTA}\ufeff{FASTA}") == RECORDS * 2


def test_records_that_span_chunks(read):
    generator = random.Random(0)
    records = [(f"r{i}", "".join(generator.choices("ACGT", k=CHUNK // 2 + i))) for i in range(5)]
    lines = [[f">{name}", *(letters[i : i + 70] for i in range(0, len(letters), 70))] for name, letters in records]
    assert read("\n".join(line for record in lines for line in record)) == records


@pytest.mark.parametrize("name", ["in.fa", "in.gz", "in.zst"])
@pytest.mark.parametrize("compression", [None, "gz", "bz2", "xz", "zst"])
def test_compression_is_told_by_content(read, write, compression, name):
    with xopen("packed", "wt", format=compression, threads=0) as stream:
        stream.write(FASTA)
    assert read(Path("packed").read_bytes(), name=name) == RECORDS


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz", "zst"])
def test_a_truncated_archive_is_refused(read, write, compression):
    with xopen("packed", "wt", format=compression, threads=0) as stream:
        stream.write(FASTA)
    with pytest.raises(InputError, match=r"in\.txt: the archive is truncated"):
        read(Path("packed").read_bytes()[:-3])


def test_zstd_that_starts_with_a_frame_to_skip_as_from_pzstd(read):
    with xopen("packed", "wt", format="zst", threads=0) as stream:
        stream.write(FASTA)
    frame = Path("packed").read_bytes()
    assert read(b"\x50\x2a\x4d\x18\4\0\0\0" + len(frame).to_bytes(4, "little") + frame) == RECORDS


def test_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, gzip.compress(FASTA.encode()))
    os.close(writer)
    assert [record.header for record in read_records(Path(f"/dev/fd/{reader}"))] == ["one", "two", "three"]
    os.close(reader)


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ("2 6\nHomo sapieAC-GTA\nPan       ACCGTA\n", [("Homo sapie", "ACGTA"), ("Pan", "ACCGTA")]),
        ("2 6\nSeq 1     AC-GTA\nSeq 2     ACCGTA\n", [("Seq 1", "ACGTA"), ("Seq 2", "ACCGTA")]),
        ("2 6\nsample00001 AC-GTA\nsample0.02\tACCGTA\n", [("sample00001", "ACGTA"), ("sample0.02", "ACCGTA")]),
        ("2 6\na_long_first_name AC-\nGTA\nb ACC\nGTA\n", [("a_long_first_name", "ACGTA"), ("b", "ACCGTA")]),
        ("2 6\nHomo sapieAC-\nGTA\nPan       ACC\nGTA\n", [("Homo sapie", "ACGTA"), ("Pan", "ACCGTA")]),
        ("2 6\nhuman\nAC-GTA\nchimpanzee1\nACCGTA\n", [("human", "ACGTA"), ("chimpanzee1", "ACCGTA")]),
        ("2 6 I\na AC.\na ACC\n\nGTA\nGTA\n", [("a", "ACGTA"), ("a", "ACCGTA")]),
        ("CLUSTAL\n\na AC-\na ACC\n\na GTA\na GTA\n", [("a", "ACGTA"), ("a", "ACCGTA")]),
        ("MUSCLE (3.8)\n\na AC-\n\na GTA\n", [("a", "ACGTA")]),
        ("# STOCKHOLM 1.0\n#=GS a DE first one\na\tAC-\nb\tACC\n//\n", [("a first one", "AC"), ("b", "ACC")]),
        (
            "#nexus\nbegin data; dimensions ntax=4 nchar=4; format datatype=protein gap=~;\n"
            "matrix 'O''Neil 1' MU~*\nx-1 MOJ?\nx-1 mkvl\nb\udce9 MKVL;end;",
            [("O'Neil 1", "MU*"), ("x-1", "MOJ?"), ("x-1", "mkvl"), ("b\udce9", "MKVL")],
        ),
        ("@a first\nAC\nGT\n+\n@@\n@@\n@b\n\n+\n\n@c\n\n+\n\n", [("a first", "ACGT"), ("b", ""), ("c", "")]),
        (
            GENBANK.split("//")[0].replace("DEFINITION  .", "DEFINITION  A gene,\n            complete.") + "//",
            [("one A gene, complete", RECORDS[0][1])],
        ),
        (GENBANK.replace("        1 ", "1 "), RECORDS),
        (">P1;a\nsome kinase\nMKVL*\n", [("a some kinase", "MKVL")]),
        (">P1;a\n\nsome kinase\n\nMKVL*\n\n", [("a some kinase", "MKVL")]),
        (
            "ID   HLA1; SV 2; standard; DNA; HUM; 4 BP.\nAC   HLA1;\nSV   HLA1.2\nDE   An allele\nSQ   \nacgt\n//",
            [("HLA1.2 An allele", "acgt")],
        ),
        ("MSF: 3 Type: A Check: 1 .. \nName: a-1.2 Len: 3 Check: 1 Weight: 1.0\n//\na-1.2 M.K\n", [("a-1.2", "MK")]),
        ("# STOCKHOLM 1.0\na_1 A_C\nb AGC\n//\n", [("a_1", "AC"), ("b", "AGC")]),
        ("ID   A_B  Reviewed;  2 AA.\nSQ   SEQUENCE\n     MK\n//\n", [("A_B", "MK")]),
        (">a\nATG!!A\n", [("a", "ATGA")]),
        ("#3\t1\n>a\nMKV\n>b\nMaKV\n\0", [("a", "MKV"), ("b", "MaKV")]),
        (">ss_1\nMKV\n>ss_predator\nMKV\n", [("ss_1", "MKV"), ("ss_predator", "MKV")]),
        (
            "3 8\nAA  MK VL\n    EE FF\nCC  MR VL\n    DD FF\nGG  MH VL\n    QQ FF\n",
            [("AA", "MKVLEEFF"), ("CC", "MRVLDDFF"), ("GG", "MHVLQQFF")],
        ),
        ("2 4 GC\nHomo sapiens 1  ACGT\nPan  AC-T\n", [("Homo sapiens 1", "ACGT"), ("Pan", "ACT")]),
        ("2 4 G\nG 2\n11\n22\n\n1.a b\nAC  2\nGT  4\n2.c\nAC-T\n", [("1.a b", "ACGT"), ("2.c", "ACT")]),
        ("2 4  I\n\nhuman\nrat\n1\nAC\n.G\n3\nGT\n.-\n", [("human", "ACGT"), ("rat", "AGG")]),
        ("2 4\n>\nhuman\nMKVL\n>\nrat\nMKIL\n", [("human", "MKVL"), ("rat", "MKIL")]),
        (f"2 22\na {'A' * 22}\nb .{'C' * 20}.\n", [("a", "A" * 22), ("b", f"A{'C' * 20}A")]),
        (">P1;size=3\nMKV\nLE*\n", [("P1;size=3", "MKVLE*")]),
    ],
)
def test_dialects(read, text, records):
    assert read(text) == records


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        (" \n\n", "the file is empty"),
        (gzip.compress(b""), "the file is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "the file is binary"),
        (FASTA + "\0" * 100, "the file is binary"),
        (FASTA.encode("utf-16"), "UTF-16"),
        (FASTA.encode("utf-16-be"), "UTF-16"),
        ("ACGTACGT\n", "no FASTA header"),
        (">a\n>b\n--\n", "no record has any letters"),
        (FASTA[1:], "'ACGTACGTACgtacgtAC' looks like sequence but belongs to no record"),
        ("lost\nMKVLAAGIVALL\n>b\nMKV\n", "'MKVLAAGIVALL' looks like sequence"),
        (">a\nMKVL\nseq2\nMKVL\n", r"record 1 \('a'\): '2' at position 8 is not a sequence letter"),
        (">a\nMKVL\n\nTotal 1 sequence\n", "'Total 1 sequence' looks like words"),
        (">a\nMKVL\n;>b\nMKVL\n", "';>b' is commented out, but its letters are not"),
        (">a\nACGT>b\nACGT\n", "is a line break missing before a header"),
        (">a\nAC\n>b\nAC\u00e9T\n", r"record 2 \('b'\): '\u00e9' at position 3"),
        (PIR[:-2], "not valid PIR after record 2"),
        (MSF[:-8], "not valid MSF"),
        (">ss_pred\nCCHH\n", "no record has any letters"),
        (">a\nMKV\n\0>b\nMKV\n", "the file is binary"),
        ("2 4\na ACGT\nb ACGT\n\nc ACGT\n", "belongs to no record"),
        ("1 4\na MKVL\n\n1 4\nb MKVL\n", "more than one alignment"),
        ("   1   4\na  MKVL\n\n   1   4\nb  MKVL\n", "more than one alignment"),
        (f"2 22\na {'A' * 22}\nb .{'C' * 20}A\n", "may be a gap or the first row's letter"),
        (FASTQ[:-8], "not valid FASTQ after record 2: Lengths of sequence and quality"),
        (GENBANK[:-8], r"record 3 \('three'\): it declares 16 letters but holds 12"),
        (GENBANK.replace("//\n", "", 1), "no '//' line ends it"),
        (GENBANK.replace("ORIGIN", "CONTIG"), "holds no sequence"),
        (GENBANK + FASTA, "belongs to no record"),
        (NEXUS + FASTA, "belongs to no record"),
        (STOCKHOLM + FASTA, "text follows"),
        *[(text * 2, "more than one alignment") for text in ALIGNED.values()],
        (CLUSTAL[:-30], "rows differ in width"),
        (CLUSTAL.replace("three    RY--ACGTAC 16\n", ""), "rows differ in width"),
        (CLUSTAL.replace("one      ACGT--ACGT 8\n", ""), "not valid Clustal"),
        (GENBANK.replace("LOCUS       three", "three"), "'ORIGIN' looks like sequence"),
        ("CLUSTAL\n\na AC\nb AC\na GT\nb GT\n", "new rows or further blocks"),
        (STOCKHOLM[:-3], "may be cut short"),
        ("# STOCKHOLM 1.0\na AC\na AG\n//\n", "two rows of one block are named 'a'"),
        ("2 4\na ACGT\nb ACGT\nc ACGT\n", "does not hold the 2 rows of 4 columns"),
        ("2 5\na ACGT\nb ACGT\n", "does not hold the 2 rows of 5 columns"),
        ("2 4\na ACGT\nb ..A.\n", "may be a gap or the first row's letter"),
        ("2 5\nA AC\nC GT\nG AC\nT GT\n", "both the interleaved and the sequential layout"),
        (NEXUS.replace(" matchchar=.", ""), "Illegal character"),
        (NEXUS.replace("interleave", "transpose"), "TRANSPOSE is not supported"),
        (NEXUS.replace("two", "'two"), "never closed|no complete DATA"),
        (NEXUS.replace("ntax=3", "ntax=4"), "not valid NEXUS"),
        (NEXUS[:200], "no complete DATA"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and value.isprintable() else "",
)
def test_refusals_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(InputError, match=rf"^in\.txt: .*(?:{cause})"):
        read(content)


@pytest.mark.parametrize("format", FORMATS)
def test_limits_count_letters_and_are_inclusive(read, format):
    assert read(FORMATS[format], Limits(rows=3, length=20, letters=54)) == RECORDS
    for limits, cause in [
        (Limits(2, 20, 54), "more than 2 sequences"),
        (Limits(3, 19, 54), r"record 2 \('two'\): more than 19 letters"),
        (Limits(3, 20, 53), "more than 53 letters in all records"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(FORMATS[format], limits)


@pytest.mark.parametrize(
    ("start", "filler"),
    [(">a\n", "A"), (">a\n", "A\n"), (">a\n", "\n"), (">", "a"), ("", ">a\n"), ("@a\nA\n+\n", "I"), (CLUSTAL, "\n")],
    ids=["one line", "letters", "blank lines", "header", "records", "fastq", "clustal"],
)
def test_a_compression_bomb_is_refused(read, start, filler):
    bomb = gzip.compress(start.encode()) + gzip.compress(filler.encode() * 2**20) * 10_000
    with pytest.raises(InputError, match="which is the limit"):
        read(bomb, Limits(24, 2000, 48_000))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_concatenated_archives_lose_no_record(read, compress):
    assert read(compress(FASTA.encode()) * 2) == RECORDS * 2


@pytest.mark.parametrize(
    ("text", "rows", "warning"),
    [
        (
            ">ss_pred PSIPRED\nCHHC\n>ss_conf\n9-87\n>a\nMKVL\n>sa_dssp\nABBE\n>b\nMK-L\n",
            ["MKVL", "MK-L"],
            "skipped HH-suite's annotation, which is no sequence: 'ss_pred', 'ss_conf', 'sa_dssp'",
        ),
        (">a\nSequence unavailable\n>b\nMKVL\n", ["----", "MKVL"], "is read as no letters in record 1 ('a')"),
        (">a\nMKVL\n>b\nSEQUENCE--UNAVAILABLE\n", ["MKVL", "----"], "is read as no letters in record 2 ('b')"),
        (">a\nACGT\n>b\nNo UTR is annotated for this transcript\n", ["ACGT", "----"], "BioMart's placeholder"),
        (">a\nMKaV\n>b\nSequence unavailable\n>c\nMKV\n", ["MKaV", "----", "MK-V"], "BioMart's placeholder"),
        (">a\nMKVLE\n>b\nMK.LE\n", ["MKVLE", "MK-LE"], "may be gffread's stop; to keep it, write '*': 'b'"),
        ("2 4\na MKVL\nb MK-L\n\nFrom a paper.\n", ["MKVL", "MK-L"], "skipped the text below the last record"),
    ],
)
def test_what_is_no_sequence_is_reported_in_input_and_in_a_reference(read, text, rows, warning):
    warnings, of_reference = [], []
    assert [letters for _, letters in read(text, Limits(9, 99, 99), warnings.append)] == [
        row.replace("-", "") for row in rows
    ]
    assert [row.tobytes().decode() for row in read_reference(Path("in.txt"), of_reference.append).letters] == rows
    assert [warning in each for each in warnings + of_reference] == [True, True]


@pytest.mark.parametrize("text", [">a\nMK.LE\n>b\nM-VLE\n", ">a\nM...E\n", ">a\nAC.GT\n", ">a\n; Fig. 1\nMKVLE\n"])
def test_dots_that_are_no_stops_get_no_warning(read, text):
    warnings = []
    assert read(text, Limits(9, 99, 99), warnings.append) and not warnings


@pytest.mark.parametrize("format", ["clustal", "msf", "stockholm", "phylip", "nexus"])
def test_a_reference_keeps_a_column_of_only_gaps(write, format):
    text = re.sub(r"ACGTTT|ACGTT T|\.\.\.\.TT", "ACGT-T", ALIGNED[format])
    assert read_reference(write("in", text)).letters[1].tobytes() == b"ACGT-TACGTACGTACGTAC"


def test_the_advice_for_several_stockholm_families_works(betaalign, write):
    refusal = betaalign("align", write("FILE", STOCKHOLM * 3)).refusal
    subprocess.run(refusal.partition("align the folder from: ")[2], shell=True, check=True)
    assert betaalign("align", "families", "-o", "out", "--threads", 1).status == 0
    assert len(list(Path("out").glob("*.aln"))) == 3
