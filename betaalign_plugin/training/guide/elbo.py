"""The two evidence lower bounds of an unaligned sequence, each estimated from one sample of the latents."""

import torch
from torch import Tensor

from betaalign_plugin.training.guide.cpab import unwarp, warp
from betaalign_plugin.training.guide.encoders import WarpEncoder
from betaalign_plugin.training.guide.gp import interpolate
from betaalign_plugin.training.guide.layers import Gaussian, one_hot
from betaalign_plugin.training.guide.sequences import Sequences
from betaalign_plugin.training.guide.vae import Vae


def basic_elbo(vae: Vae, encoder: WarpEncoder, sequences: Sequences) -> Tensor:
    """Section 3.1.3: the warp comes first, and the VAE reads the sequence that it has aligned."""
    warps = encoder.encode(sequences)
    velocities = encoder.velocities(warps.sample())
    residues, variance = on_columns(sequences, velocities, vae.symbols - 1, vae.width)
    # The process is unsure where no residue has landed, so its variance stands for the gap.
    rows = vae.encode(torch.cat([residues * (1 - variance[..., None]), variance[..., None]], dim=2).transpose(1, 2))
    predicted = vae.decode(rows.sample()).exp()
    return _log_likelihood(sequences, predicted, velocities) - rows.divergence() - warps.divergence()


def attention_elbo(vae: Vae, encoder: WarpEncoder, sequences: Sequences) -> Tensor:
    """Section 3.1.4: the VAE reads the unaligned sequence, and its prediction informs the warp through Psi.

    Psi is a point mass that prior and posterior share, so its divergence is zero.
    """
    rows = first_latent(vae, sequences)
    predicted = vae.decode(rows.sample()).exp()
    warps = encoder.encode(sequences, predicted)
    velocities = encoder.velocities(warps.sample())
    return _log_likelihood(sequences, predicted, velocities) - rows.divergence() - warps.divergence()


def first_latent(vae: Vae, sequences: Sequences) -> Gaussian:
    return vae.encode(one_hot(sequences.stretched(vae.width), vae.symbols))


def on_columns(sequences: Sequences, velocities: Tensor, states: int, width: int) -> tuple[Tensor, Tensor]:
    """The warped sequences' residues (sequences by columns by states) and their variance."""
    sites = warp(sequences.places, velocities) * width - 0.5
    sites = torch.where(sequences.present, sites, 1e3 * (width + torch.arange(sites.shape[1])))
    residues = one_hot(sequences.codes, states).transpose(1, 2)
    residues = residues + (1 - residues.sum(dim=2, keepdim=True)) / states
    return interpolate(sites, residues, torch.arange(float(width)).expand(len(sites), -1))


def _log_likelihood(sequences: Sequences, predicted: Tensor, velocities: Tensor) -> Tensor:
    """Of the residues, under the prediction warped back onto them. One that lands on a likely gap is unlikely."""
    count, symbols, width = predicted.shape
    sites = unwarp(((torch.arange(width) + 0.5) / width).expand(count, -1), velocities) * sequences.lengths - 0.5
    positions = torch.arange(float(sequences.codes.shape[1])).expand(count, -1)
    chances, _ = interpolate(sites, predicted.transpose(1, 2), positions)
    return (one_hot(sequences.codes, symbols).transpose(1, 2) * chances.log()).sum(dim=(1, 2))
