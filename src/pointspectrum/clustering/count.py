"""How many clusters an embedding has, and a start for their centres."""

import math
from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from pointspectrum.arrays import blocks
from pointspectrum.arrays.rows import stacked
from pointspectrum.clustering.evidence import SAMPLE
from pointspectrum.clustering.gaps import split_at_gaps
from pointspectrum.clustering.kmeans import gap, kmeans, means, nearest, refined, sampled
from pointspectrum.clustering.tree import Tree, cells_of, scattered_cells
from pointspectrum.features.axes import principal_axes
from pointspectrum.features.subgraphs import edges_among
from pointspectrum.graph import entry_ends

# The cells of a tree. Each size is tried only if the one before shows that there are more clusters than it can hold.
CELLS = (128, 768, 4096)
# Among equally good cuts, people want the coarser: a cut's merit is its silhouette over this power of its count.
PARSIMONY = 0.15
# One outlying group can give two clusters a high silhouette, so a cut must reach this share of the best modularity.
MODULAR = 0.7
# Clusters that explain less of the variance are lost among the noise in the other directions.
FAINT = 0.2


def most_centres(n_nodes: int) -> int:
    """The room that a trainable cluster head must reserve before the number of clusters is chosen."""
    return int(np.clip(n_nodes // 16, CELLS[0] // 2, CELLS[1]))


def choose_n_clusters(
    points: Tensor, seed: int, adjacency: sp.csr_matrix | None = None, independent: np.ndarray | None = None
) -> int:
    """The number of clusters, judged by the points' directions and, if they are given, the edges between them."""
    return len(first_clusters(F.normalize(points), None, seed, adjacency, independent))


def first_clusters(
    points: Tensor,
    count: int | None,
    seed: int,
    adjacency: sp.csr_matrix | None = None,
    independent: np.ndarray | None = None,
) -> Tensor:
    """The centres from cutting a tree over the unit `points` into `count` clusters, or for None at its best cut.

    Only the points that the mask `independent` keeps have a say in the number.
    """
    generator = torch.Generator().manual_seed(seed)
    if count is None and independent is not None:
        every, kept = points, np.flatnonzero(independent)
        points = stacked(lambda span: every[kept[span]], len(kept))
        adjacency = None if adjacency is None else edges_among(adjacency, independent)
    options: list[tuple[float, int, Tree]] = []
    for tree, some in _trees(points, count or 1, generator):
        if count and 2 * count <= len(tree):
            break
        if not count:
            found = silhouettes(tree, some, least=len(tree) // 16 if options else 0)
            options.append((*_best(merits(found), tree, points, None if options else adjacency), tree))
            # Where the silhouette still rises among the finest cuts, there are more clusters than these cells show.
            if 2 * max(found, key=found.__getitem__, default=0) <= len(tree):
                break
    if count and count > len(tree):
        return kmeans(points, count, seed)
    _, best, tree = (0, count, tree) if count else max(options, key=lambda option: option[0])
    if 3 * best < len(tree) <= CELLS[0]:
        # Small cells chain together by chance. Three settled cells for each cluster give a steadier cut.
        cells = nearest(some, refined(some, tree.means(tree.cut(3 * best))[0], 8)).unique(return_inverse=True)[1]
        tree = Tree(*means(some, cells)) if cells.max() >= best - 1 else tree
    centres = tree.means(tree.cut(best))[0]
    if best > points.shape[1] or points.shape[1] < 3 or not _faint(some, nearest(some, centres)):
        return centres if count or len(tree) > CELLS[0] else split_at_gaps(some, centres, seed)
    # The cells follow the noise, so k-means along the leading directions takes over. c clusters span c − 1 of them,
    # which stand clear of the rest. The last quarter of the spectrum is no guide: it falls steeply in any sample.
    deviations, axes = principal_axes(some, 3 * some.shape[1] // 4)
    best = count or int((deviations[:-1] / deviations[1:].clamp(min=1e-6)).argmax()) + 2
    leading = some @ axes[:, :best]
    return means(some, nearest(leading, kmeans(leading, best, seed)), best)[0]


def _trees(points: Tensor, least: int, generator: torch.Generator) -> Iterator[tuple[Tree, Tensor]]:
    """Ever finer trees, each with the sample of points that it was made from. A cell has two points on average."""
    tree: Tree | None = None
    for size in sorted({min(size, max(len(points) // 2, least)) for size in CELLS}):
        some = sampled(points, max(SAMPLE, 8 * size), generator)
        if tree is None:
            cells = cells_of(some, size, generator)
        else:
            cells = scattered_cells(some, nearest(some, tree.centres), size, generator)
        tree = Tree(*means(some, cells))
        yield tree, some


def silhouettes(tree: Tree, points: Tensor, least: int = 0) -> dict[int, float]:
    """The silhouettes of the tree's cuts into more than `least` clusters.

    The first tree tries every count up to 64. A finer one, whose cuts cost more, goes in steps of a twentieth.
    """
    step = 1 + 1 / (64 if len(tree) <= CELLS[0] else 20)
    steps = range(int(math.log(max(len(tree), 1) / 3, step)) + 1)
    counts = sorted({round(2 * step**power) for power in steps} | ({2} if len(tree) > 1 else set()))
    probe = points[blocks.sample(len(points), SAMPLE // 4)]
    return {count: _silhouette(probe, *tree.means(tree.cut(count))) for count in counts if count > least}


def merits(silhouettes: dict[int, float]) -> dict[int, float]:
    return {count: silhouette / count**PARSIMONY for count, silhouette in silhouettes.items()}


def _silhouette(points: Tensor, centres: Tensor, sizes: Tensor) -> float:
    """The mean silhouette of unit vectors under the cosine distance, for clusters with these means and sizes.

    A point's mean distance to a cluster is 1 − point · mean, so no pairs of points are needed. Each silhouette is
    scaled by 1 − 1 / size: a pair or a triple looks tight by chance, and a single point is no cluster.
    """
    if len(centres) < 2:
        return 0.0
    likeness = points @ centres.T
    labels = (likeness - centres.square().sum(1) / 2).argmax(1, keepdim=True)
    size = sizes[labels[:, 0]]
    inside = (1 - likeness.gather(1, labels)[:, 0]).clamp(min=0) * size / (size - 1).clamp(min=1)
    outside = (1 - likeness.scatter_(1, labels, -1).amax(1)).clamp(min=0)
    return float(((outside - inside) / torch.maximum(inside, outside).clamp(min=1e-6) * (1 - 1 / size)).mean())


def _best(merit: dict[int, float], tree: Tree, points: Tensor, adjacency: sp.csr_matrix | None) -> tuple[float, int]:
    """The best merit and its count, from the first count on that comes near the best modularity."""
    counts = list(merit)
    if counts and adjacency is not None and adjacency.nnz:
        slots = np.r_[blocks.sample(adjacency.nnz, SAMPLE)]
        ends = entry_ends(adjacency, slots).T.ravel()
        cells = nearest(points[ends], tree.centres).view(2, -1)
        weights = torch.from_numpy(adjacency.data[slots] / adjacency.data[slots].sum()).to(points.device)
        modularity = [_modularity(tree.cut(count)[cells], weights) for count in counts]
        counts = counts[int(np.argmax(np.array(modularity) >= MODULAR * max(modularity))) :]
    return max(((merit[count], count) for count in counts), default=(0, 1))


def _modularity(ends: Tensor, weights: Tensor) -> float:
    """From the clusters at the (2, m) ends of some edges, whose weights sum to 1."""
    return float(weights[ends[0] == ends[1]].sum() - ends[0].bincount(weights).square().sum())


def _faint(points: Tensor, labels: Tensor) -> bool:
    """Whether the clusters explain little of the variance, other than by being small and far from the rest."""
    centres, sizes = means(points - points.mean(0), labels)
    shares, total = sizes / len(points), points.var(0, correction=0).sum()
    between = centres.square().sum(1) @ shares
    return len(centres) > 1 and bool(between < FAINT * total and gap(centres, shares) < 2 * (total - between))
