"""Rivals for the first clusters. Self-training can move a border, but not undo a wrong merge."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from scipy.special import entr
from torch import Tensor

from pointspectrum.clustering.count import CELLS
from pointspectrum.clustering.kmeans import means, nearest, refined, sampled
from pointspectrum.clustering.tree import Tree

TREES = 2
GRAINS = (2, 3, 5)  # how many cells a rival merges into a cluster, on average


def best_start(points: Tensor, x: Tensor, labels: Tensor, count: int, seed: int) -> Tensor:
    """The `labels` of the `points`, or a rival's, whichever the centred features x bear out best.

    No edge has smoothed x. So a border that only the edges draw earns nothing, and nor does a cluster that joins two
    kinds of node.
    """

    def borne_out(labels: Tensor) -> float:
        settled = nearest(points, refined(points, means(points, labels, count)[0], 3))
        return agreement(settled, (x @ F.normalize(means(x, settled, count)[0]).T).argmax(1), count)

    return max([labels, *_rivals(points, x, count, torch.Generator().manual_seed(seed))], key=borne_out)


def _rivals(points: Tensor, x: Tensor, count: int, generator: torch.Generator) -> Iterator[Tensor]:
    """Cells of several grains, each merged by the points alone, and by the points and the features together."""
    for _ in range(TREES):
        # Random seeds cost less than k-means++, and the first clusters have looked for small groups already.
        tree = Tree(*means(points, _cells(points, sampled(points, CELLS[0], generator))))
        for grain in GRAINS:
            cells = _cells(points, tree.means(tree.cut(grain * count))[0])
            centres, sizes = means(points, cells)
            if len(centres) > count:
                for view in (centres, torch.cat([centres, F.normalize(means(x, cells)[0])], 1)):
                    yield Tree(view, sizes).cut(count)[cells]


def _cells(points: Tensor, centres: Tensor) -> Tensor:
    return nearest(points, refined(points, centres, 5)).unique(return_inverse=True)[1]


def agreement(one: Tensor, other: Tensor, count: int) -> float:
    """The normalised mutual information. scikit-learn's checks would take longer than the rest of a rival.

    Examples
    --------
    >>> agreement(torch.tensor([0, 0, 1, 1]), torch.tensor([1, 1, 0, 0]), 2)
    1.0
    """
    joint = (one * count + other).bincount(minlength=count**2).view(count, count).cpu().numpy() / len(one)
    apart = entr(joint.sum(0)).sum() + entr(joint.sum(1)).sum()
    return float(2 - 2 * entr(joint).sum() / apart) if apart else 0.0
