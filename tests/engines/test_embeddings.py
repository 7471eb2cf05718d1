"""The shipped encoders: when they apply, and what they find."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from betaalign_plugin import _kernel
from betaalign_plugin.aligner import Aligner
from betaalign_plugin.alignment import Record
from betaalign_plugin.alphabet import ALPHABETS, PROTEIN
from betaalign_plugin.engines.decoder.search import Decoder
from betaalign_plugin.engines.draft import Draft
from betaalign_plugin.engines.embeddings.encoder import encoder_of
from betaalign_plugin.engines.embeddings.pairing import AlignedRna, structure_in
from betaalign_plugin.engines.embeddings.profiles import Homologues, features_alone
from betaalign_plugin.engines.engine import Request
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.engines.residues import with_context
from betaalign_plugin.engines.routes import Job
from betaalign_plugin.engines.rows import Row
from betaalign_plugin.engines.segments import Segmenter
from betaalign_plugin.parallel import Work
from betaalign_plugin.training.embeddings.network import Network

# Typed from memory, after haemoglobin, myoglobin and leghaemoglobin. Each has its proximal histidine in lower case.
GLOBINS = [
    "VLSPADKTNVKAAWGKVGAHAGEYGAEALERMFLSFPTTKTYFPHFDLSHGSAQVKGHGKKVADALTNAVAHVDDMPNALSALSDLhAHKLRVDPVNFKLLSHCLLVTLAAHL"
    "PAEFTPAVHASLDKFLASVSTVLTSKYR",
    "VLSEGEWQLVLHVWAKVEADVAGHGQDILIRLFKSHPETLEKFDRFKHLKTEAEMKASEDLKKHGVTVLTALGAILKKKGHHEAELKPLAQShATKHKIPIKYLEFISEAIIH"
    "VLHSRHPGDFGADAQGAMNKALELFRKDIAAKYKELGYQG",
    "GALTESQAALVKSSWEEFNANIPKHTHRFFILVLEIAPAAKDLFSFLKGTSEVPQNNPELQAHAGKVFKLVYEAAIQLQVTGVVVTDATLKNLGSVhVSKGVADAHFPVVKEA"
    "ILKTIKEVVGAKWSEELNSAWTIAYDELAIVIKKEMNDAA",
]
# Likewise after lysozyme, calmodulin, and ubiquitin, which is much shorter.
STRANGERS = [
    "KVFGRCELAAAMKRHGLDNYRGYSLGNWVCAAKFESNFNTQATNRNTDGSTDYGILQINSRWWCNDGRTPGSRNLCNIPCSALLSSDITASVNCAKKIVSDGNGMNAWVAWRN"
    "RCKGTDVQAWIRGCRL",
    "ADQLTEEQIAEFKEAFSLFDKDGDGTITTKELGTVMRSLGQNPTEAELQDMINEVDADGNGTIDFPEFLTMMARKMKDTDSEEEIREAFRVFDKDGNGYISAAELRHVMTNLG"
    "EKLTDEEVDEMIREADIDGDGQVNYEEFVQMMTAK",
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG",
]
# Likewise after four tRNAs, with their anticodons in lower case.
TRNAS = [
    "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUgaaGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA",
    "UCCGUGAUAGUUUAAUGGUCAGAAUGGGCGCUUgucGCGUGCCAGAUCGGGGUUCAAUUCCCCGUCGCGGAGCCA",
    "CGCGGGGUGGAGCAGCCUGGUAGCUCGUCGGGCUcauAACCCGAAGGUCGUCGGUUCAAAUCCGGCCCCCGCAACCA",
    "GGGGCUAUAGCUCAGCUGGGAGAGCGCCUGCUUugcACGCAGGAGGUCUGCGGUUCGAUCCCGCAUAGCUCCACCA",
]
NATURAL = [("protein", GLOBINS), ("nucleotide", TRNAS)]


def is_read(alphabet, sequences):
    model = load_model(alphabet)
    job = Job(list(map(model.alphabet.encode, sequences)), Segmenter(Decoder([model])), Work())
    return job.align_backbone(job.backbone_tree()).by_embeddings


def marked_columns(alignment):
    return {tuple(place for place, letter in enumerate(row) if letter.islower()) for row in alignment.rows()}


@pytest.mark.parametrize("lanes", [4, 8, 16])
@pytest.mark.parametrize("width", [64, 75])
def test_the_encoder_in_the_kernel_is_the_one_in_torch(lanes, width):
    torch.manual_seed(0)
    network = Network(5, width, 8, 4, dropout=0.5).eval()
    features = [torch.rand(length, 5).numpy() for length in (1, 7, 300)]
    try:
        _kernel.limit_lanes(lanes)
        found = np.concatenate(encoder_of(network.tensors())(features, 2))
    finally:
        _kernel.limit_lanes(16)
    assert found == pytest.approx(network(features).detach().numpy(), abs=0.002)
    assert found[:, -4:].std() > 0.05


def test_a_profile_counts_near_copies_once_and_tells_gaps_from_ends():
    rows = ["AC-DE", "AW-DE", "AW-DE", "AW-DE", "AYK-E", "-F-D-"]
    columns = [np.flatnonzero(np.array(list(row)) != "-") for row in rows]
    sequences = [PROTEIN.encode(row.replace("-", "")) for row in rows]
    homologues = Homologues.of(sequences, columns, 5)
    alone, among = (homologues.features(sequences[0], columns[0], np.arange(1, stop), 0) for stop in (1, 6))
    assert alone == pytest.approx(features_alone(sequences[0]), abs=1e-4)
    assert among[1, PROTEIN.states.index("W")] < 2.5 * among[1, PROTEIN.states.index("Y")]
    coverage, deletions, insertions = among[:, -4:-1].T
    assert (deletions > 0).tolist() == [False, False, True, False]
    assert (insertions > 0).tolist() == [False, True, False, False]
    assert coverage[0] < coverage[1]


@pytest.mark.parametrize(("alphabet", "sequences"), NATURAL)
def test_remote_natural_families_are_read_and_their_landmarks_meet(aligned, alphabet, sequences):
    assert is_read(alphabet, sequences)
    alignment = aligned(sequences)
    assert len(marked_columns(alignment)) == 1
    assert alignment.confidence.min() < 0.6 < 0.9 < alignment.confidence.max()


def test_t_and_u_align_alike(aligned):
    as_dna = aligned([letters.replace("U", "T") for letters in TRNAS])
    assert [row.replace("T", "U") for row in as_dna.rows()] == list(aligned(TRNAS).rows())


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_simulated_families_are_left_to_the_decoder(simulated, alphabet):
    families = [simulated(alphabet, seed, rows=5, root_length=200, branch_length=0.25) for seed in range(10)]
    assert not any(is_read(alphabet, [record.letters for record in family.records]) for family in families)


def test_extensions_an_inserted_domain_and_an_orphan(aligned, letters, mutated):
    alpha, myoglobin, orphan = GLOBINS
    relatives = [mutated(alpha[:80], 0.1, PROTEIN.states) + alpha[80:] for _ in range(6)]
    extended = letters(250, PROTEIN.states) + myoglobin + letters(120, PROTEIN.states)
    interrupted = myoglobin[:120] + letters(150, PROTEIN.states) + myoglobin[120:]
    alignment = aligned([*relatives, extended, interrupted, orphan])
    assert len(marked_columns(alignment)) == 1
    assert alignment.layout.columns[6][250 + 140] == alignment.layout.columns[7][150 + 140]


@pytest.mark.parametrize(("alphabet", "sequences"), NATURAL)
def test_many_rows_are_merged_alike_on_any_threads(aligned, mutated, alphabet, sequences):
    states = ALPHABETS[alphabet].states
    family = [mutated(row[:25], 0.2, states) + row[25:] for row in sequences for _ in range(12)]
    one, three = aligned(family), aligned(family, threads=3)
    assert len(marked_columns(one)) == 1
    assert (list(one.rows()), one.confidence.tolist()) == (list(three.rows()), three.confidence.tolist())


def test_many_rnas_are_aligned_by_their_structure_and_random_bases_are_not(mutated, simulated):
    family = [row[:8] + mutated(row[8:21], 0.3, "ACGU") + row[21:] for row in TRNAS for _ in range(8)]
    records = [Record(f"s{row}", letters) for row, letters in enumerate([*family, TRNAS[0][20:50]])]
    result = Aligner().align(records, Request(ensemble=True))
    assert result.route == "structure+placement"
    assert len(marked_columns(result.alignment)) == 1
    assert len({tuple(sample.rows()) for sample in result.ensemble}) > 1
    assert Aligner().align(simulated(rows=32, root_length=200, branch_length=0.08).records).route == "clades"


def test_a_residue_near_the_familys_gaps_or_an_end_is_less_sure():
    full, gapped = np.arange(60, dtype=np.int32), np.r_[:28, 32:60].astype(np.int32)
    columns = dict(enumerate([full] * 6 + [gapped] * 4))
    draft = Draft(columns, np.zeros(60), {row: np.full(len(own), 0.95, np.float32) for row, own in columns.items()})
    certainty = with_context(draft, [Row(np.zeros(len(own), np.uint8)) for own in columns.values()], Work()).certainty[
        0
    ]
    assert max(certainty[0], certainty[27], certainty[59]) < certainty[18] == pytest.approx(certainty[41])


def test_a_large_remote_family_aligns_what_close_relatives_alone_share(aligned, letters, mutated):
    loop = letters(40, PROTEIN.states)
    family = [mutated(row[:60], 0.3, PROTEIN.states) + row[60:] for row in GLOBINS for _ in range(58)]
    family += [family[0][:115] + own + family[0][115:] for own in (loop, loop[:20] + "W" + loop[20:])]
    alignment = aligned(family)
    assert len(marked_columns(alignment)) == 1
    assert set(alignment.layout.columns[-2][120:150]) < set(alignment.layout.columns[-1])


def test_the_ensemble_varies_where_the_confidence_is_low():
    result = Aligner().align(
        [Record(f"s{row}", letters) for row, letters in enumerate(GLOBINS)], Request(ensemble=True)
    )
    samples = [set(map(tuple, sample.index.T)) for sample in result.ensemble]
    shares = [np.mean([tuple(column) in sample for sample in samples]) for column in result.alignment.index.T]
    assert np.corrcoef(shares, result.alignment.confidence)[0, 1] > 0.5


@given(st.data(), st.sampled_from(NATURAL))
@settings(derandomize=True, deadline=None, database=None, max_examples=40)
def test_any_pieces_of_natural_sequences_get_a_valid_alignment(aligned, data, family):
    alphabet, sequences = family
    piece = st.builds(
        lambda row, start, stop: row[start:][:stop], st.sampled_from(sequences), *[st.integers(0, 60)] * 2
    )
    rows = [row + data.draw(piece | st.text("XNAG", max_size=30)) for row in sequences]
    rows += data.draw(st.lists(piece, max_size=4))
    assert list(aligned(rows[::-1], alphabet=alphabet).rows()) == list(aligned(rows, alphabet=alphabet).rows())[::-1]


def test_checkpoints_made_from_the_released_nucleotide_model_still_name_it():
    assert load_model("nucleotide").digest.startswith("4879be107c861c77b37a253c")


def test_runs_of_gaps_are_no_sign_of_structure():
    def structure(rng, rows=8):
        present = np.repeat(rng.random((15, rows)) < 0.7, 20, axis=0)
        root = rng.integers(4, size=len(present))
        bases = np.where(rng.random(present.shape) < 0.1, rng.integers(4, size=present.shape), root[:, None])
        profiles = [np.eye(4, dtype=np.float32)[own[has]] for own, has in zip(bases.T, present.T, strict=True)]
        return structure_in(AlignedRna(present, profiles, np.full(rows, 1 / rows)))

    assert abs(np.mean([structure(np.random.default_rng(seed)) for seed in range(40)])) < 0.2


@pytest.mark.parametrize("stranger", STRANGERS)
@pytest.mark.parametrize("copies", [1, 3])
def test_another_natural_protein_is_no_globin(mutated, stranger, copies):
    sequences = [*GLOBINS, *(mutated(own.upper(), 0.2, PROTEIN.states) for own in GLOBINS * 2)]
    sequences += [stranger, *(mutated(stranger, 0.1, PROTEIN.states) for _ in range(copies - 1))]
    result = Aligner().align([Record(f"s{row}", text) for row, text in enumerate(sequences)])
    assert result.route == "consistency" and result.relatedness.related.tolist() == [True] * 9 + [False] * copies
