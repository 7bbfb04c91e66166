"""Whether the first row of a table names its columns or is data."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pointspectrum.data.reading import cells, layout, vocabulary
from pointspectrum.data.reading.options import Column, Options, setting
from pointspectrum.data.reading.table import Table, column_names, counted, find_name, listed, words
from pointspectrum.errors import InputError

_COLUMNS_LOOKED_AT = 30


def edge_header(table: Table, nodes: Table | None, options: Options) -> bool:
    if options.header is not None:
        return options.header
    first = table.row(0)
    named = vocabulary.end_columns(first)
    if not first[0] or _mentions(first, options.source, options.target, options.weight):
        return True
    if named and words(first[named[0]])[0] in ("source", "src") and not re.search(r"\d", first[named[0]]):
        return True
    ends = named or _given_ends(table, options)
    names, below = [first[at] for at in ends], [table.columns[at].slice(1) for at in ends]
    if _text_above_numbers(table, [at for at in range(len(first)) if at not in ends]):
        return True
    # Files that were joined end to end repeat their header, which does not make its names nodes.
    repeats = pc.and_(*(pc.equal(column, name) for column, name in zip(below, names, strict=True))).fill_null(False)
    if named and not re.search(r"\d", names[0]):
        below = [column.filter(pc.invert(repeats)) for column in below]
    if any(map(layout.is_number, names)) or _occur(names, below) or (nodes and _occur(names, _below_header(nodes))):
        return False
    if all(_stands_out(name, column) for name, column in zip(names, below, strict=True)):
        return True
    if (
        all(re.search(r"\d", name) for name in names)
        and _shares_shape(names[0], below[0])
        and not _stem_is_new(names, below)
    ):
        return False
    if named or all(vocabulary.HEADER_WORDS & set(words(name)) for name in names):
        return True
    if nodes and _mostly_among(below[0], _below_header(nodes)):
        return True
    if _lone_pairs_are_rare(below):
        raise InputError(
            f"{table.place(0)} ({listed(first)}) may be a header or an edge: these names occur nowhere else. "
            f"Set {setting('header', True)} if it names the columns, or dataset.header=false."
        )
    return False


def node_header(table: Table, edges: Table, options: Options) -> bool:
    if options.node_header is not None:
        return options.node_header
    first = table.row(0)
    if _mentions(first, options.id, options.label) or vocabulary.id_column(first) is not None:
        return True
    at = (None if options.id is None else table.find(options.id)) or 0
    if not first[at] or (len(first) > 3 and first == [str(position) for position in range(len(first))]):
        return True
    if _occur([first[at]], edges.columns[:3]):
        return False
    if _text_above_numbers(table, range(len(first))) or _stands_out(first[at], table.columns[at].slice(1)):
        return True
    looked_at = zip(first[:_COLUMNS_LOOKED_AT], table.columns, strict=False)
    return not any(
        re.match(r"\W?\d", cell) or _occur([cell], [column.slice(1)]) for cell, column in looked_at
    ) and not (re.search(r"\d", first[at]))


def with_header(table: Table) -> Table:
    """The table named by its first row, without that row or later copies of it."""
    first = table.row(0)
    copies = np.ones(len(table), bool)
    for name, column in zip(first[:_COLUMNS_LOOKED_AT], table.columns, strict=False):
        if name and copies[1:].any():
            copies &= pc.equal(column, name).fill_null(False).to_numpy(zero_copy_only=False)
    if count := int(copies.sum()) - 1:
        table.notes.append(f"{table.source}: skipped {counted(count, 'repeat')} of the header.")
    table = table.without_rows(np.flatnonzero(copies))
    table.names = column_names([first[0].lstrip("#% ") if len(first[0]) > 1 else first[0], *first[1:]])
    return table


def _given_ends(table: Table, options: Options) -> tuple[int, int]:
    source, target = (None if end is None else table.find(end) for end in (options.source, options.target))
    return source or 0, 1 if target is None else target


def _mentions(row: Sequence[str], *columns: Column | None) -> bool:
    names = [column for column in columns if isinstance(column, str) and not layout.is_number(column)]
    return any(find_name(row, name) is not None for name in names)


def _below_header(nodes: Table) -> list[pa.Array]:
    columns = [column for column in nodes.columns[:_COLUMNS_LOOKED_AT] if cells.is_text(column)]
    if len(nodes) and len(columns) == len(nodes.columns[:_COLUMNS_LOOKED_AT]):
        first = [column[0].as_py() or "" for column in columns]
        if any(vocabulary.HEADER_WORDS & set(words(cell)) and not re.search(r"\d", cell) for cell in first):
            return [column.slice(1) for column in columns]
    return columns


def _occur(names: Sequence[str], columns: Sequence[pa.Array]) -> bool:
    return any(pc.index(cells.as_text(column), name).as_py() >= 0 for column in columns for name in names if name)


def _sample(column: pa.Array) -> pa.Array:
    return column.slice(0, layout.SAMPLE_ROWS).drop_null()


def _mostly_among(column: pa.Array, others: Sequence[pa.Array]) -> bool:
    sample = _sample(column).unique()
    return any(len(other.filter(pc.is_in(other, sample)).unique()) > 0.9 * len(sample) for other in others)


def _text_above_numbers(table: Table, positions: Sequence[int]) -> bool:
    for at in positions[:_COLUMNS_LOOKED_AT]:
        name, below = table.columns[at][0].as_py(), _sample(table.columns[at].slice(1))
        if name and re.match(r"[^\W\d]", name) and not re.match(cells.MISSING + "|^inf", name):
            below = below.filter(~cells.matches(below, cells.MISSING))
            if len(below) and cells.matches(below, r"^[-+]?[.,]?\d[-+\d.,:/ TZeE]*$").all():
                return True
    return False


def _shape(cell: str) -> str:
    """What kind of id a cell looks like: n12 and n7 have one shape, Ann Lee and Bo Ek another, friend a third."""
    if re.search(r"\d", cell):
        return "number" if layout.is_number(cell) else "code"
    if re.search("[@/]", cell):
        return "address"
    return "upper" if cell.isupper() else "capitalised" if cell[:1].isupper() else "lower"


def _shares_shape(name: str, column: pa.Array) -> bool:
    return _shape(name) in map(_shape, _sample(column).to_pylist())


def _stands_out(name: str, column: pa.Array) -> bool:
    shapes = [_shape(cell) for cell in _sample(column).to_pylist()]
    return (
        len(shapes) >= 5 and len(set(shapes)) == 1 and shapes[0] in ("number", "address") and _shape(name) != shapes[0]
    )


def _stem_is_new(names: Sequence[str], below: Sequence[pa.Array]) -> bool:
    """Whether the row is like gene1,gene2 above ids that do not begin with gene."""
    stem = names[0][:-1]
    numbered = [name[-1] for name in names] == ["1", "2"] and names[1][:-1] == stem and len(stem) > 1
    return numbered and not any(pc.any(pc.starts_with(_sample(column), stem)).as_py() for column in below)


def _lone_pairs_are_rare(below: Sequence[pa.Array]) -> bool:
    """Whether an edge between two nodes that have no other edge would be a surprise in this file."""
    codes = pa.concat_arrays([column.fill_null("") for column in below]).dictionary_encode().indices.to_numpy()
    lone = (np.bincount(codes)[codes] == 1).reshape(2, -1).all(axis=0)
    return len(lone) >= 10 and lone.mean() < 0.02
