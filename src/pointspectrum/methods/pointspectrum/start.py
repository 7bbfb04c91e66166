"""Where ClusterNet's centres start. L_c mostly hardens the first clusters, so they decide the result."""

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from pointspectrum.arrays.sparse import SparseMatrix
from pointspectrum.clustering.kmeans import means, nearest, squared_distances, without_strays
from pointspectrum.filters.walks import transition_matrix

RESTARTS = 64
# Centres fit about as well as k-means' own if their mean squared distance to the points is at most this multiple.
TIE = 1.05


def steadied(centres: Tensor, points: Tensor, adjacency: sp.csr_matrix, hops: int, seed: int) -> Tensor:
    """Better centres than these of plain k-means: the means of the clusters that it finds among smoothed points.

    After a short warm-up, each point still has noise from the random weights, and k-means has several optima that fit
    about equally well. Averaging over a walk of `hops` steps leaves what a community shares, and one clear optimum.

    Isolated nodes keep their noise, so they only join the clusters that the others form. The edges only break a tie:
    if the given centres fit the points clearly better, as when a whole cluster is of isolated nodes, they stay.
    """
    count, linked = len(centres), np.flatnonzero(np.diff(adjacency.indptr))
    if len(linked) < count:
        return centres
    step = SparseMatrix(transition_matrix(adjacency + sp.identity(len(points), np.float32, "csr"))).to(points.device)
    smoothed = points
    for _ in range(hops):
        smoothed = step @ smoothed
    found = without_strays(smoothed[torch.from_numpy(linked).to(points.device)], count, seed, RESTARTS)
    moved, sizes = means(points, nearest(smoothed, found), count)
    before, after = (squared_distances(points, each).amin(1).mean() for each in (centres, moved))
    return moved if sizes.all() and after <= TIE * before else centres
