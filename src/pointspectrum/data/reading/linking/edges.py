"""From an edge table to numbered ends, with their weights and times."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from pointspectrum.data.reading import cells, usual_names
from pointspectrum.data.reading.formats import layout
from pointspectrum.data.reading.formats.sources import Sources
from pointspectrum.data.reading.linking import edge_values, node_ids
from pointspectrum.data.reading.linking.ends import end_columns, refuse_lists_in_cells
from pointspectrum.data.reading.linking.id_spaces import has_two_types
from pointspectrum.data.reading.options import Options
from pointspectrum.data.reading.table import Table, are_named, counted, find_name, listed
from pointspectrum.errors import InputError
from pointspectrum.graph import EdgeRows

UNKNOWN_TYPE = "unknown"


@dataclass
class Edges:
    """`ends` are two arrays of positions in `ids`, which are text, and distinct within each of their `types`."""

    ids: pa.Array
    ends: list[np.ndarray]
    end_names: list[str]
    whole: bool  # whether the table had the ids as numbers
    notes: list[str]
    types: np.ndarray | None = None
    weights: np.ndarray | None = None
    times: np.ndarray | None = None

    def renumbered(self, ids: pa.Array, moved: np.ndarray) -> Self:
        """The same edges among `ids`, where `moved` says that each of the earlier ids stands."""
        types = None
        if self.types is not None:
            types = np.full(len(ids), UNKNOWN_TYPE, object)
            types[moved] = self.types
        return replace(self, ids=ids, ends=[moved[end] for end in self.ends], types=types)

    def ids_repeat(self) -> bool:
        return self.types is not None and len(self.ids.unique()) < len(self.ids)

    def directed(self) -> sp.csr_matrix:
        """The rows of each ordered pair merged into one entry."""
        return EdgeRows(self.ends[0], self.ends[1], weight=self.weights).matrix(len(self.ids))

    def rows(self) -> EdgeRows:
        """The rows that became edges."""
        rows, kept = EdgeRows(self.ends[0], self.ends[1], self.times, self.weights), self.ends[0] != self.ends[1]
        if self.weights is not None:
            kept &= self.weights > 0
        return rows if kept.all() else rows.take(kept)

    def irregularities(self, directed: sp.csr_matrix, n_edges: int) -> str:
        is_loop = self.ends[0] == self.ends[1]
        loops = int(is_loop.sum())
        pairs = directed.nnz - len(np.unique(self.ends[0][is_loop]))
        weightless = pairs - int(np.count_nonzero(directed.data)) + int(np.count_nonzero(directed.diagonal()))
        one_way = 2 * n_edges - (pairs - weightless)
        return (
            f"{counted(len(is_loop), 'edge row')}: {counted(len(is_loop) - loops - pairs, 'duplicate')} "
            f"({'merged' if self.weights is None else 'weights added'}), {counted(loops, 'self-loop')} (dropped), "
            + (f"{weightless:,} of weight 0 (dropped), " if weightless else "")
            + f"{counted(one_way, 'one-way edge')} and {n_edges - one_way:,} given both ways (all undirected now)."
        )


def read_edges(sources: Sources, options: Options) -> Edges:
    table = sources.edges
    if len(table) == 0:
        raise InputError(f"{table.source} holds no edges.")
    ends = end_columns(table, options)
    if not all(table.columns[at][len(table) - 1].is_valid for at in ends) and layout.ends_in_footer(table):
        table = layout.without_footer(table)
    edges, complete = _numbered(table, ends, sources, options)
    table = table.only_rows(complete)
    weight = edge_values.weight_column(table, options, ends, sources.declared is None and _lists_every_pair(edges))
    if weight is not None:
        edges.weights = edge_values.read_weights(table, weight, default=None if sources.declared is None else 1.0)
    time, edges.times = edge_values.read_times(table, options, ends)
    described = " to ".join(edges.end_names)
    described += ", unweighted" if weight is None else f", weighted by {table.names[weight]}"
    described += "" if time is None else f", timed by {table.names[time]}"
    used = (*ends, weight, time, *(_type_columns(table, ends) if edges.types is not None else ()))
    if unused := [name for at, name in enumerate(table.names) if at not in used]:
        described += f"; not used: {listed(unused)}" + (" (dataset.weight names a weight)" if weight is None else "")
    edges.notes.append(f"Edges of {table.source}: {described}.")
    return edges


def _numbered(table: Table, at: tuple[int, int], sources: Sources, options: Options) -> tuple[Edges, np.ndarray]:
    """The edges of the rows that have both ends, and the mask of those rows. A lone end is a node without edges."""
    with ThreadPoolExecutor(2) as pool:
        coded = list(pool.map(lambda end: node_ids.coded(table, end), at))
    if sources.declared is None:
        coded = node_ids.without_missing(coded, [sources.nodes, sources.source_nodes, sources.target_nodes])
    notes, names = list(table.notes), [table.names[end] for end in at]
    sides = node_ids.without_float_suffix([side.dictionary for side in coded], table.source, notes)
    ids, positions = node_ids.merged(sides)
    if sources.declared is None and options.target is None:
        refuse_lists_in_cells(table.source, sides, ids)
    complete = cells.present(coded[0]) & cells.present(coded[1])
    if not complete.any():
        raise InputError(f"{table.source} holds no edges: no row has both {names[0]} and {names[1]}.")
    if lone := len(table) - int(complete.sum()):
        notes.append(f"{table.place(int(complete.argmin()))}: an end is missing; {counted(lone, 'such row')}, no edge.")
    codes = [(side.indices.filter(complete) if lone else side.indices).to_numpy() for side in coded]
    ends = [position[code] for position, code in zip(positions, codes, strict=True)]
    edges = Edges(ids, ends, names, all(cells.is_numeric(table.columns[end]) for end in at), notes)

    two_types = table.two_types if options.two_types is None else options.two_types
    if two_types is not False and sources.declared is None and (type_columns := _type_columns(table, at)):
        return _typed_by_row(edges, [table.columns[column].filter(complete) for column in type_columns]), complete
    if two_types is None and sources.declared is None:
        two_types = has_two_types(table, names, ids, ends, sources.nodes is not None)
    if two_types:
        (first, (to_first,)), (second, (to_second,)) = (node_ids.merged([side]) for side in sides)
        edges.ids = pa.concat_arrays([first, second])
        edges.ends = [to_first[codes[0]], len(first) + to_second[codes[1]]]
        kinds = [usual_names.thing_named(name) for name in names]
        if kinds[0] == kinds[1] or not all(are_named([name]) for name in names):
            kinds = ["source", "target"]
        edges.types = np.array(kinds, object).repeat([len(first), len(second)])
    return edges, complete


def _type_columns(table: Table, ends: tuple[int, int]) -> list[int]:
    """The columns such as source_type and target_type, if both are there and filled."""
    found = [find_name(table.names, f"{usual_names.thing_named(table.names[end])} type") for end in ends]
    columns = [at for at in found if at is not None and not table.columns[at].null_count]
    return columns if len(set(columns)) == 2 else []


def _typed_by_row(edges: Edges, columns: list[pa.Array]) -> Edges:
    """Make each pair of a type and an id a node."""
    coded = pa.concat_arrays([cells.as_text(column) for column in columns]).dictionary_encode()
    if len(coded.dictionary) == 1:
        return edges
    pairs = coded.indices.to_numpy().astype(np.int64) * len(edges.ids) + np.concatenate(edges.ends)
    ends, nodes = pd.factorize(pairs, sort=True)
    kinds, ids = np.divmod(nodes, len(edges.ids))
    types = np.array(coded.dictionary.to_pylist(), object)[kinds]
    return replace(edges, ids=edges.ids.take(ids), ends=np.split(ends.astype(np.int32), 2), types=types)


def _lists_every_pair(edges: Edges) -> bool:
    n_nodes = len(edges.ids)
    first = 0 if edges.types is None else int((edges.types == edges.types[0]).sum())
    possible = first * (n_nodes - first) if first else n_nodes * (n_nodes - 1) // 2
    if possible < 6 or not possible <= len(edges.ends[0]) <= n_nodes**2:
        return False
    pairs = edges.directed()
    return sp.triu(pairs + pairs.T, 1).nnz >= possible
