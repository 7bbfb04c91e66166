"""The hierarchy: coarser levels that merge the clusters, and finer ones that split them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pointspectrum.arrays.blocks import sample
from pointspectrum.arrays.rows import Rows
from pointspectrum.arrays.team import team
from pointspectrum.clustering.count import CELLS, merits, silhouettes
from pointspectrum.clustering.evidence import SAMPLE
from pointspectrum.clustering.kmeans import means, nearest
from pointspectrum.clustering.tree import Tree, groups_of, split_cells

# Each level has at least this many times the clusters of the one above, so that no two say nearly the same.
STEP = 1.4
# A finer level must explain this much more of the embedding's variance. Splitting a cluster along its noise does not.
GAIN = 0.02

Levels = dict[str, Any]


def fit_levels(points: Rows, labels: Tensor, centres: Tensor, seed: int) -> Levels:
    """Plain data for `hierarchy_of`, from the unit `points` of nodes with these `labels`, and the clusters' `centres`.

    It has the `centres` of small cells within the clusters, each cell's cluster (`owners`), and its cluster at every
    level (`table`), from coarse to fine.
    """
    count, picked = len(centres), sample(len(labels), SAMPLE)
    # The centres join the sample, so that every cluster has a cell.
    some, owners = torch.cat([points(picked), centres]), torch.cat([labels[picked], torch.arange(count)])
    wanted = min(int(np.clip(4 * count, *CELLS[:2])), len(labels) // 2) if count > 1 else 1
    cells = split_cells(some, owners, wanted, torch.Generator().manual_seed(seed))
    owners = owners.new_zeros(int(cells.max()) + 1).scatter_(0, cells, owners)  # now of each cell
    tree = Tree(*means(some, cells), owners)

    chosen, merit = [count], merits(silhouettes(tree, some[sample(len(some), SAMPLE // 8)]))
    for other in sorted(merit, key=merit.__getitem__, reverse=True):
        if all(max(other / kept, kept / other) >= STEP for kept in chosen):
            chosen.append(other)
    variance, explained, cuts = some.var(0, correction=0).sum(), 0.0, []
    for level in sorted(chosen):
        cut = owners if level == count else tree.cut(level)
        mean, sizes = tree.means(cut)
        share = float((mean - some.mean(0)).square().sum(1) @ sizes / len(some) / variance)
        if level <= count or share >= explained + GAIN:
            explained = share
            cuts.append(cut if level == count else sizes.argsort(descending=True, stable=True).argsort()[cut])
    return {"centres": tree.centres.numpy(), "owners": owners.numpy(), "table": torch.stack(cuts, 1).numpy()}


def hierarchy_of(levels: Levels, points: Rows, labels: np.ndarray) -> np.ndarray:
    """The (n, levels) clusters of nodes with these `labels`. A node goes to the nearest cell of its own cluster.

    A label beyond the fitted cells' clusters, as a detached piece has, stays a cluster of its own at every level.
    """
    centres, owners, table = (torch.tensor(levels[name]) for name in ("centres", "owners", "table"))
    count, own = int(owners.max()) + 1, torch.from_numpy(labels)
    groups = zip(groups_of(owners), groups_of(own + 1)[1:], strict=False)
    blocks = [(cells, block) for cells, members in groups if len(members) for block in members.split(SAMPLE)]
    cell = torch.zeros_like(own)
    for cells, block in team().own(blocks):
        cell[block] = cells[nearest(points(block.numpy()), centres[cells])] if len(cells) > 1 else cells
    found, apart = table.int()[team().total(cell)], (own < 0) | (own >= count)
    found[apart] = torch.where(own[apart, None] < 0, -1, own[apart, None] - count + table.amax(0) + 1).int()
    return found.numpy()
