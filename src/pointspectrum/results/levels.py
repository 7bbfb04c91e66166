"""The groups of a run as the summary describes them, at each level of the hierarchy."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pointspectrum.arrays.blocks import sample
from pointspectrum.graph import Graph, entries
from pointspectrum.results.groups import GREY, Groups, cluster_groups, colour, members_by_value
from pointspectrum.results.profiles import Profiler
from pointspectrum.results.sampled import is_sampled

MAX_GROUPS = 1000
EXAMPLES = 5
LEVEL_RATIO = 3
# The traits of the levels other than the run's own come from this many nodes, to bound the cost of a deep hierarchy.
PROFILED_NODES = 200_000


@dataclass(frozen=True)
class Level:
    """One grouping of the nodes. `number` is that of its column in `hierarchy.csv`, if it has one."""

    graph: Graph
    groups: Groups
    number: int | None = None

    @cached_property
    def places(self) -> np.ndarray:
        """Each node's entry in the level's list: the largest groups, then all others as one, then those in none."""
        index = self.groups.index
        return np.where(index < 0, min(len(self.groups.names), MAX_GROUPS + 1), np.minimum(index, MAX_GROUPS))

    @cached_property
    def members(self) -> list[np.ndarray]:
        return [nodes.astype(np.int32) for _, nodes in members_by_value(self.places)]

    @cached_property
    def inner_degree(self) -> np.ndarray:
        """Each node's number of edges within its own group."""
        index, counts = self.groups.index, np.zeros(self.graph.n_nodes, np.int32)
        for rows, columns, _ in entries(self.graph.adjacency):
            np.add.at(counts, rows[index.take(rows) == index.take(columns)], np.int32(1))
        return counts

    @cached_property
    def degree(self) -> np.ndarray:
        return np.diff(self.graph.adjacency.indptr)

    @cached_property
    def certainty(self) -> np.ndarray:
        """The confidence. The share of edges that stay in the group breaks its ties, and stands in if there is none."""
        inner_share = self.inner_degree / np.maximum(self.degree, 1)
        if self.groups.confidence is None:
            return inner_share
        return np.nan_to_num(self.groups.confidence, nan=1) + 1e-9 * inner_share

    def role(self, place: int) -> str:
        """Whether an entry is one "group", the "pool" of the smallest, or the nodes in "none"."""
        return "none" if self.groups.index[self.members[place][0]] < 0 else "pool" if place == MAX_GROUPS else "group"

    def typical(self, nodes: np.ndarray) -> np.ndarray:
        """Those with the most edges inside their group, among the surer half of `nodes`."""
        surer = nodes[self._is_sure(nodes)]
        return _lowest(surer, -self.inner_degree[surer] - self.certainty[surer] / 2)

    def doubtful(self, nodes: np.ndarray) -> np.ndarray:
        """The least sure of `nodes`, if they are less sure than most."""
        unsure = nodes[~self._is_sure(nodes)]
        return _lowest(unsure, self.certainty[unsure])

    def by_type(self, nodes: np.ndarray) -> list[tuple[Any, np.ndarray]]:
        """`nodes` split by their type, which is None on a graph without types."""
        if self.graph.types is None:
            return [(None, nodes)]
        codes, names = pd.factorize(self.graph.types[nodes], sort=True)
        return [(names[code], nodes[rows]) for code, rows in members_by_value(codes)]

    def examples(self, count: int) -> list[np.ndarray]:
        """The typical and the doubtful nodes of the `count` largest groups."""
        largest = self.members[:count]
        typical = [self.typical(nodes) for members in largest for _, nodes in self.by_type(members)]
        return typical + [self.doubtful(members) for members in largest]

    def _is_sure(self, nodes: np.ndarray) -> np.ndarray:
        # Without the slack, the last digits would decide where every confidence is close to 1.
        return self.certainty[nodes] >= (np.median(self.certainty[nodes]) if len(nodes) else 0) - 0.02


def find_levels(graph: Graph, groups: Groups, hierarchy: np.ndarray | None) -> tuple[list[Level], int]:
    """The levels to show, from coarse to fine, and which of them holds the run's own `groups`.

    They end with the first that has more clusters than are listed. Each level costs a pass over the graph, so one
    that is too large for the map keeps only levels whose numbers of clusters are `LEVEL_RATIO` apart.
    """
    columns = () if hierarchy is None or groups.kind != "cluster" else hierarchy.T
    # Nested levels with equally many clusters are the same, so that count identifies a level.
    numbers = {int(np.count_nonzero(np.bincount(column + 1)[1:])): number for number, column in enumerate(columns, 1)}
    own, ratio = len(groups.names), LEVEL_RATIO if is_sampled(graph.n_nodes) else 1
    kept = [own]
    for count in sorted(numbers):
        if count > own and count >= ratio * kept[-1] and kept[-1] <= MAX_GROUPS:
            kept.append(count)
    for count in sorted(numbers, reverse=True):
        if count < own and ratio * count <= kept[0]:
            kept.insert(0, count)
    levels = [
        Level(graph, groups if count == own else cluster_groups(columns[numbers[count] - 1]), numbers.get(count))
        for count in kept
    ]
    return levels, kept.index(own)


def describe_levels(levels: list[Level], own: int, shown: np.ndarray) -> list[dict[str, Any]]:
    """The levels as plain data, which names a node by its row in `shown`, the sorted positions of those on the map.

    A group of a level finer than the run's own is compared with the rest of its parent, and any other group with the
    rest of the graph.
    """
    graph = levels[own].graph
    profiler = Profiler(graph)
    rows = np.full(graph.n_nodes, -1, np.int32)
    rows[shown] = np.arange(len(shown))
    profiled = np.zeros(graph.n_nodes, bool)
    profiled[sample(graph.n_nodes, PROFILED_NODES)] = True

    described: list[dict[str, Any]] = []
    for depth, kept in enumerate(levels):
        level = kept if depth == own else replace(kept)  # what a copy works out for each node goes with it
        places = np.where((level.groups.index >= 0) & (profiled | (depth == own)), level.places, -1)
        traits = profiler.traits(places, levels[depth - 1].groups.index if depth > own else None, MAX_GROUPS)
        groups = [_group(level, place, traits, rows) for place in range(len(level.members))]
        for group, members in zip(groups, level.members, strict=True):
            group["parent"] = int(levels[depth - 1].places[members[0]]) if depth and group["role"] == "group" else None
            if depth > own and group["parent"] is not None:
                _relate(group, described[-1]["groups"][group["parent"]], depth - 1)
        _paint(groups, by_parent=depth > own)
        place = level.places[shown].tolist()
        described.append({"number": level.number, "count": len(level.groups.names), "groups": groups, "place": place})
    return described


def _group(level: Level, place: int, traits: dict[tuple[int, Any], list[Any]], rows: np.ndarray) -> dict[str, Any]:
    members, role, groups = level.members[place], level.role(place), level.groups
    ends = level.degree[members].sum()
    confidence = pd.Series(() if groups.confidence is None else groups.confidence[members], dtype=float).mean()
    parts = [
        {
            "type": None if node_type is None else str(node_type),
            "size": len(nodes),
            "traits": [trait._asdict() for trait in traits.get((place, node_type), ())],
            "typical": rows[level.typical(nodes[rows[nodes] >= 0])].tolist(),
        }
        for node_type, nodes in level.by_type(members)
    ]
    return {
        "name": f"{len(groups.names) - MAX_GROUPS:,} smaller" if role == "pool" else groups.name_of(members[0]),
        "role": role,
        "colour": GREY,
        "size": len(members),
        "confidence": None if np.isnan(confidence) else float(confidence),
        "staying": float(level.inner_degree[members].sum() / ends) if ends and role == "group" else None,
        "parts": parts,
        "within": None,
        "doubtful": rows[level.doubtful(members[rows[members] >= 0])].tolist() if role == "group" else [],
    }


def _relate(group: dict[str, Any], parent: dict[str, Any], parent_depth: int) -> None:
    """Note the parent that the group was compared `within`. One that did not split passes on its description."""
    if group["size"] == parent["size"]:
        group.update(parts=parent["parts"], within=parent["within"])
    else:
        group["within"] = [parent_depth, group["parent"]]


def _paint(groups: list[dict[str, Any]], by_parent: bool) -> None:
    """Colours that follow each other differ most, so the children of one parent get those."""
    ordered = sorted(groups, key=lambda group: group["parent"] or 0) if by_parent else groups
    for place, group in enumerate(group for group in ordered if group["role"] == "group"):
        group["colour"] = colour(place)


def _lowest(nodes: np.ndarray, keys: np.ndarray) -> np.ndarray:
    few = np.argpartition(keys, EXAMPLES)[:EXAMPLES] if len(keys) > EXAMPLES else np.arange(len(keys))
    return nodes[few[np.argsort(keys[few], kind="stable")]]
