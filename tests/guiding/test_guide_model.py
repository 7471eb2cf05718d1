"""The warp, the Gaussian process, the bounds, and their twins that run without torch."""

from pathlib import Path

import numpy as np
import pytest
import torch

from betaalign_plugin import _kernel
from betaalign_plugin.alphabet import PROTEIN
from betaalign_plugin.engines.model import load_model
from betaalign_plugin.formats import read_records
from betaalign_plugin.formats.reference import read_reference
from betaalign_plugin.guiding.batch import Batch
from betaalign_plugin.training.guide import gp
from betaalign_plugin.training.guide.cpab import unwarp, warp
from betaalign_plugin.training.guide.elbo import attention_elbo, basic_elbo, first_latent
from betaalign_plugin.training.guide.fitting import exported, repeatable
from betaalign_plugin.training.guide.layers import Gaussian, one_hot
from betaalign_plugin.training.guide.sequences import Sequences, examples
from betaalign_plugin.training.guide.vae import train_vae
from betaalign_plugin.training.guide.warps import maximise_elbo, new_encoder, pretrain, warped_columns
from betaalign_plugin.training.guide.weighting import Family, sequence_weights

DATA = Path(__file__).parents[2] / "test-data" / "guide"


@pytest.fixture(autouse=True)
def seeded():
    with repeatable(1):
        yield


@pytest.fixture(scope="module")
def prior():
    with repeatable(0):
        reference = read_reference(DATA / "reference.fasta")
        family = Family(reference, load_model("protein").substitution)
        return reference, family, train_vae(family, 80)


def fields(count, cells=8, size=0.15):
    return size * torch.randn(count, cells + 1, dtype=torch.float64)


def test_a_warp_is_increasing_and_its_inverse_is_exact():
    points, velocities = torch.linspace(-0.2, 1.2, 300, dtype=torch.float64).expand(20, -1), fields(20)
    warped = warp(points, velocities)
    assert (warped.diff() > 0).all()
    assert (warped - points).abs().max() > 0.2
    assert torch.allclose(unwarp(warped, velocities), points, atol=1e-9, rtol=0)


def test_the_closed_form_solves_the_differential_equation():
    velocities, points = fields(1)[0].numpy(), np.linspace(-0.1, 1.1, 25)
    moved = points.copy()
    for _ in range(1000):
        half = moved + np.interp(moved, np.linspace(0, 1, 9), velocities) / 2000
        moved += np.interp(half, np.linspace(0, 1, 9), velocities) / 1000
    assert warp(torch.tensor(points)[None], torch.tensor(velocities)[None])[0].numpy() == pytest.approx(moved, abs=1e-5)


@pytest.mark.parametrize("velocities", [[0.0] * 5, [0.3] * 5, [0.2, 0.1, 0.0, -0.1, -0.2], [0.1, -0.3, 0.4, 0.2, 0.5]])
def test_the_warps_gradients_match_finite_differences(velocities):
    points = torch.tensor([[0.03, 0.22, 0.41, 0.67, 0.93]], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(warp, (points, torch.tensor([velocities], dtype=torch.float64, requires_grad=True)))


def test_the_native_warp_is_the_torch_one():
    velocities = torch.cat([fields(10), torch.zeros(1, 9), torch.full((1, 9), 0.4)]).float()
    expected = warp(((torch.arange(30) + 0.5) / 30).expand(12, -1), velocities)
    assert _kernel.warp(velocities.numpy(), np.full(12, 30, np.int32)) == pytest.approx(expected.flatten(), abs=1e-4)


def test_the_process_knows_letters_at_their_sites_and_nothing_far_away():
    letters = torch.eye(4)[None, [0, 2, 1]]
    mean, variance = gp.interpolate(torch.tensor([[0.0, 1, 6]]), letters, torch.tensor([[1.0, 0.5, 3.5]]))
    assert mean[0, 0, 2] > 0.97 and variance[0, 0] < 0.03
    assert mean[0, 1, 0] == pytest.approx(mean[0, 1, 2]) and variance[0, 1] == pytest.approx(0.363, abs=1e-3)
    assert mean[0, 2] == pytest.approx([0.25] * 4, abs=1e-3) and variance[0, 2] == pytest.approx(1)


def test_the_local_process_is_the_whole_one():
    sites, queries = (0.7 + torch.rand(30)).cumsum(dim=0), torch.arange(36.0)
    letters = 0.1 + 0.6 * torch.eye(4)[torch.randint(4, (30,))]
    between, towards = (torch.exp(-2 * (places[:, None] - sites) ** 2) for places in (sites, queries))
    weights = towards @ torch.linalg.inv(between + gp.NOISE * torch.eye(30))
    mean, variance = gp.interpolate(sites[None], letters[None], queries[None])
    assert torch.allclose(mean[0], 0.25 + weights @ (letters - 0.25), atol=0.02)
    assert torch.allclose(variance[0], 1 - (weights * towards).sum(dim=1), atol=0.002)


def test_divergence_from_the_standard_normal():
    mean, deviation = torch.randn(3, 4), torch.rand(3, 4) + 0.1
    normal = torch.distributions.Normal
    expected = torch.distributions.kl_divergence(normal(mean, deviation), normal(0, 1)).sum(dim=1)
    assert torch.allclose(Gaussian(mean, deviation.log()).divergence(), expected)


def test_near_copies_share_one_weight():
    rows = np.array([[0, 1, 2, 3, 4], [0, 1, 2, 3, 0], [0, 1, 2, 3, 4], [3, 2, 1, 0, 4]], np.uint8)
    assert sequence_weights(rows, 4, 0.8) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])


def test_the_frozen_vae_predicts_a_row_better_from_its_own_latent(prior):
    _, family, vae = prior
    rows = one_hot(torch.tensor(family.rows), vae.symbols)
    latents = vae.encode(rows).mean
    own, mean = ((rows * vae.decode(latent)).sum() / len(rows) for latent in (latents, 0 * latents))
    assert own > mean + 5
    assert not any(parameter.requires_grad for parameter in vae.parameters())


@pytest.mark.parametrize("elbo", [basic_elbo, attention_elbo])
def test_each_bound_rises_with_training(prior, elbo):
    _, family, vae = prior
    encoder, (sequences, _) = new_encoder(family, elbo is attention_elbo), examples(family, vae, 32)
    before = elbo(vae, encoder, sequences).mean()
    maximise_elbo(encoder, vae, sequences, 30, rate=0.02)
    assert before + 5 < elbo(vae, encoder, sequences).mean() < 0


def test_pretraining_finds_columns_and_numpy_agrees_with_torch(prior):
    reference, family, vae = prior
    encoder, (sequences, truth) = new_encoder(family), examples(family, vae, 64)

    def hits():
        return (warped_columns(encoder, vae, sequences).round() == truth)[sequences.present].float().mean()

    before = hits()
    pretrain(encoder, vae, family, 60)
    assert hits() > before + 0.15

    model = exported(reference, family, vae, encoder)
    batch = Batch.of([*(record.letters for record in read_records(DATA / "new.fasta")), "WXC"], PROTEIN)
    sequences, predicted = Sequences.of(batch), model.vae(batch.stretched(family.width))
    assert np.allclose(predicted, vae.decode(first_latent(vae, sequences).mean).exp(), atol=1e-4)
    assert np.allclose(
        model.warp(batch, predicted), warped_columns(encoder, vae, sequences)[sequences.present], atol=0.02
    )
