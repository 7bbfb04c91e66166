"""Match the rows of a node table to the ends of the edges."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pointspectrum.data.reading import cells, usual_names
from pointspectrum.data.reading.formats import layout
from pointspectrum.data.reading.linking import node_ids
from pointspectrum.data.reading.options import Column, setting
from pointspectrum.data.reading.table import Table, counted, is_unnamed, listed
from pointspectrum.errors import InputError

_HARDLY_ANY = 0.2
_COLUMNS_TRIED = 40


@dataclass
class Joined:
    """The table's rows are the first of `ids`. `moved` says where each of the ids in the edges went."""

    ids: pa.Array
    moved: np.ndarray
    table: Table
    id_at: int
    notes: list[str]


def join(edge_ids: pa.Array, table: Table, id_column: Column | None) -> Joined:
    """Edge ends that the table lacks become further nodes."""
    if len(table) == 0:
        raise InputError(f"{table.source} holds no nodes.")
    table, at = with_id_column(table, edge_ids, id_column)
    if layout.ends_in_footer(table) and not overlap(table.columns[at].slice(len(table) - 1), edge_ids):
        table = layout.without_footer(table)
    notes = list(table.notes)
    own, ends = node_ids.without_float_suffix(
        [node_ids.coded(table, at).dictionary_decode(), edge_ids], table.source, notes
    )
    node_ids.require_distinct(table, at, own)
    ids, (_, moved) = node_ids.merged([own, ends])
    missing = ids.slice(len(own))
    notes.append(
        f"Nodes of {table.source}: {counted(len(own), 'row')} by {table.names[at]}; "
        f"{counted(len(missing), 'edge end')} missing from the node table"
        + (f", kept without features: {listed(missing.slice(0, 3).to_pylist())}" if len(missing) else "")
        + (", ..." if len(missing) > 3 else ".")
    )
    return Joined(ids, moved, table, at, notes)


def with_id_column(table: Table, edge_ids: pa.Array, wanted: Column | None) -> tuple[Table, int]:
    """The table, with a data frame's index as a last column if the ids are there, and the position of the ids."""
    if table.index is not None and wanted is None and usual_names.id_column(table.names) is None:
        table = _with_index_if_it_fits(table, edge_ids)
    return table, _id_column(table, edge_ids, wanted)


def overlap(column: pa.Array, ids: pa.Array, fold_case: bool = False) -> int:
    """How many of the distinct `ids` the column holds."""
    if pa.types.is_nested(column.type):
        return 0
    sides = node_ids.without_float_suffix([cells.as_text(column.drop_null().unique()), ids], "", [])
    values, ids = (pc.utf8_lower(node_ids.keys(side)) if fold_case else node_ids.keys(side) for side in sides)
    return pc.sum(pc.is_in(values, ids)).as_py() or 0


def _with_index_if_it_fits(table: Table, ids: pa.Array) -> Table:
    """A data frame without a column of ids has them in its index."""
    assert table.index is not None
    counts_rows = table.index.equals(pa.array(np.arange(len(table))))
    fits = [overlap(column, ids) for column in table.columns[:_COLUMNS_TRIED]]
    if fits and (max(fits) > (by_index := overlap(table.index, ids)) or (counts_rows and fits[0] == by_index)):
        return table
    return replace(table, names=[*table.names, "the index"], columns=[*table.columns, table.index], index=None, added=1)


def _id_column(table: Table, ids: pa.Array, wanted: Column | None) -> int:
    at = usual_names.id_column(table.names) if wanted is None else table.require(wanted, "id")
    at = len(table.names) - 1 if table.added else at
    possible = min(len(table), len(ids))
    matched = 0 if at is None else overlap(table.columns[at], ids)
    if at is not None and matched >= 0.9 * possible:
        return at
    tried = sorted(range(len(table.names)), key=lambda other: is_unnamed(table.names[other]))
    tried = tried if len(tried) <= _COLUMNS_TRIED else sorted({0, *tried[:_COLUMNS_TRIED], len(tried) - 1})
    fits = {other: overlap(table.columns[other], ids) for other in tried}
    best = max(fits, key=fits.__getitem__)
    if at is None:
        at, matched = best, fits[best]
    much_better = fits[best] >= 0.9 * possible and matched < 0.5 * possible
    if matched >= _HARDLY_ANY * possible and not much_better:
        return at
    problem = f"The column {table.names[at]} of {table.source} has {matched:,} of the {len(ids):,} ids in the edges."
    if fits[best] >= _HARDLY_ANY * possible:
        name = table.names[best]
        raise InputError(f"{problem} The column {name} has {fits[best]:,} of them: set {setting('id', name)}.")
    if overlap(table.columns[at], ids, fold_case=True) >= _HARDLY_ANY * possible:
        raise InputError(f"{problem} The ids differ in letter case; write them alike in both files.")
    theirs = listed([str(value) for value in table.columns[at].drop_null().slice(0, 3).to_pylist()])
    raise InputError(
        f"{problem} No other column fits either: the edges have ids like {listed(ids.slice(0, 3).to_pylist())} and "
        f"the nodes like {theirs}. Check that the files belong together, and dataset.source and dataset.target."
    )
