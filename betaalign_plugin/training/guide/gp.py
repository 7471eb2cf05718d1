"""Gaussian-process interpolation of residue distributions, with one independent process for each residue."""

import torch
from torch import Tensor

LENGTH_SCALE = 0.5
NOISE = 0.02
_NEIGHBOURS = 6  # at this length scale the others hardly count, and leaving them out keeps the cost linear


def interpolate(sites: Tensor, residues: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
    """The distribution and the variance at each query, from `residues` seen at increasing `sites`.

    Shapes: sites (batch, n), residues (batch, n, residues), queries (batch, m). Far from any site the distribution is
    uniform and the variance is 1.
    """
    count, prior = min(_NEIGHBOURS, sites.shape[1]), 1 / residues.shape[2]
    after = torch.searchsorted(sites.detach().contiguous(), queries.detach().contiguous())
    near = (after - count // 2).clamp(0, sites.shape[1] - count)[..., None] + torch.arange(count)
    batch = torch.arange(len(sites))[:, None, None]
    places = sites[batch, near]
    covariance = _kernel(places[..., None] - places[..., None, :]) + NOISE * torch.eye(count)
    towards = _kernel(places - queries[..., None])
    weights = torch.linalg.solve(covariance, towards[..., None])
    mean = (prior + (weights * (residues[batch, near] - prior)).sum(dim=2)).clamp(min=1e-3 * prior)
    return mean / mean.sum(dim=2, keepdim=True), 1 - (weights[..., 0] * towards).sum(dim=2)


def _kernel(distance: Tensor) -> Tensor:
    # The clamp keeps subnormal numbers, which are slow, out of the solver.
    return torch.exp((-0.5 * (distance / LENGTH_SCALE) ** 2).clamp(min=-15))
