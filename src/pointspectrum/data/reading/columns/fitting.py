"""Fit an encoding to a node table: sort the columns into blocks, and balance the blocks against each other."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from pointspectrum.arrays.blocks import Matrix
from pointspectrum.data.reading import cells
from pointspectrum.data.reading.columns import counts, feature_blocks, kinds, vectors
from pointspectrum.data.reading.columns.encoding import (
    Encoding,
    among_all_nodes,
    encode,
    feature_names,
    members,
    stacked,
    summary,
)
from pointspectrum.data.reading.columns.feature_blocks import Block
from pointspectrum.data.reading.options import Options
from pointspectrum.data.reading.table import Table, counted, listed, plain, shortened
from pointspectrum.errors import InputError
from pointspectrum.features.language_model import model_name


@dataclass
class Fit:
    features: Matrix | None = None
    names: list[str] | None = None
    encoding: Encoding | None = None
    notes: list[str] = field(default_factory=list)


def fit_columns(table: Table, given: Mapping[str, kinds.Kind], options: Options, types: np.ndarray | None) -> Fit:
    """Encode every column by its kind, which `given` states for some. Each type's nodes are encoded on their own."""
    found: list[tuple[Block, Matrix]] = []
    left_out: dict[str, str] = {}
    remarks: list[str] = []
    if types is None:
        found = _blocks(table, given, options, left_out, remarks)
    elif table.names:
        for name in dict.fromkeys(types):
            own = _blocks(table.only_rows(types == name), given, options, left_out, remarks)
            found += [(block | {"type": name}, values) for block, values in own]
    fit = _balanced(found, table.decimal, types) if found else Fit()
    used = {name for block, _ in found for name in block["columns"]}
    reasons = defaultdict(list)
    for name, why in left_out.items():
        if name not in used:
            reasons[why].append(name)
    if reasons:
        fit.notes.append(
            "Not features: " + "; ".join(f"{listed(names)} ({why})" for why, names in reasons.items()) + "."
        )
    fit.notes += remarks if len(remarks) <= 4 else [*remarks[:3], f"{len(remarks) - 3} more columns have such cells."]
    texts = list(dict.fromkeys(block["columns"][0] for block, _ in found if block["kind"] == "text"))
    if texts and not options.language_model:
        fit.notes.append(
            f"dataset.language_model=true would also read the meaning of {listed(texts)}, beside the words."
        )
    return fit


def _blocks(
    table: Table, given: Mapping[str, kinds.Kind], options: Options, left_out: dict[str, str], remarks: list[str]
) -> list[tuple[Block, Matrix]]:
    """The blocks with their unscaled values. `left_out` gains why a column is in none, and `remarks` its odd cells."""
    found: list[tuple[Block, Matrix]] = []
    candidates, day_first = counts.Candidates(), options.day_first
    flags = {name for name, column in zip(table.names, table.columns, strict=True) if kinds.is_true_or_false(column)}

    def leave_out(name: str, why: str) -> None:
        if left_out.get(name, kinds.EMPTY) == kinds.EMPTY:  # a column is empty for the types that do not have it
            left_out[name] = why

    def keep(block: Block, values: Matrix) -> None:
        if _varies(values):
            found.append((block, values))
        else:
            leave_out(block["columns"][0], "constant" if values.shape[1] else kinds.IDENTIFIES)

    for name, column in zip(table.names, table.columns, strict=True):
        source = f"{table.source}, column {name}"
        if column.null_count == len(column):
            leave_out(name, kinds.EMPTY)
            continue
        if name in flags and name not in given and len(flags) >= counts.FEWEST_COLUMNS:  # as pandas.get_dummies writes
            candidates.offer(name, cells.as_numbers(cells.flags_as_digits(column), source, None))
            continue
        kind = given.get(name) or kinds.kind_of(name, column, source, table.decimal)
        if kind.name is None:
            leave_out(name, kind.reason)
            continue
        block, values = _block(name, column, kind, source, table.decimal, day_first)
        remarks += _checked(table, block, column, values)
        if block["kind"] != "number" or name in given or not candidates.offer(name, values[:, 0]):
            keep(block, values)
        if block["kind"] == "text" and options.language_model:
            share = _embedding_share(values)
            block = {"kind": "embedding", "columns": [name], "model": model_name(options.language_model)}
            values = feature_blocks.parsed(block, [column], None)
            keep(block | {"width": values.shape[1], "share": share}, values)
    bag = candidates.chosen(alone=not found)
    for name, column in zip(table.names, table.columns, strict=True):
        if name in candidates.entries and name not in bag:
            keep(
                *_block(
                    name,
                    column,
                    kinds.Kind("category" if name in flags else "number"),
                    table.source,
                    table.decimal,
                    day_first,
                )
            )
    if bag:
        found.append(({"kind": "counts", "columns": list(bag)}, counts.side_by_side([*bag.values()], len(table))))
    order = {name: at for at, name in enumerate(table.names)}
    return sorted(found, key=lambda entry: order[entry[0]["columns"][0]])


def _block(
    name: str, column: pa.Array, kind: kinds.Kind, source: str, decimal: str | None, day_first: bool | None
) -> tuple[Block, Matrix]:
    block = {"kind": kind.name, "columns": [name], **kind.settings}
    if kind.name == "vector":
        matrix = vectors.unpacked(column, source, block.setdefault("separator", None), block.get("width"))
        block["width"] = matrix.shape[1]
        if not isinstance(matrix, np.ndarray) or counts.are_sparse_counts(matrix):
            return block | {"kind": "counts"}, feature_blocks.as_counts(matrix)
        return block, matrix
    if kind.name == "number":
        return block, (cells.as_numbers(column, source, decimal) if kind.numbers is None else kind.numbers)[:, None]
    if kind.name == "date":
        block["day_first"] = cells.day_comes_first(column, source, day_first)
    else:
        block["pieces" if kind.name == "text" else "folded"] = True
        block["terms"] = feature_blocks.learn_terms(block, column)
    return block, feature_blocks.parsed(block, [column], decimal)


def _checked(table: Table, block: Block, column: pa.Array, values: Matrix) -> list[str]:
    """Refuse infinite numbers, and say which cells hold something else than their column's kind."""
    name = block["columns"][0]
    if (row := feature_blocks.infinite_row(values)) is not None:
        raise InputError(
            f"{table.place(row)}: {name} is infinite, or too large. Correct or empty the cell, or ignore the column."
        )
    if block["kind"] not in ("number", "date") or np.isnan(values).sum() == column.null_count:
        return []
    rows = np.flatnonzero(np.isnan(values[:, 0]) & cells.present(column))
    return [
        f"{table.place(rows[0])}: {shortened(column[rows[0]])} in {name} is no {block['kind']}; "
        f"{counted(len(rows), 'such cell counts', 'such cells count')} as empty."
    ]


def _varies(values: Matrix) -> bool:
    if values.shape[1] == 0:
        return False
    if isinstance(values, np.ndarray):
        return bool((np.fmax.reduce(values) > np.fmin.reduce(values)).any())
    return (values.max(axis=0) != values.min(axis=0)).nnz > 0


def _shares(block: Block, values: Matrix) -> float:
    """A block's share of the variance: 1 for a number or category, and more for blocks with many values a node."""
    if block["kind"] == "counts":
        return min(values.shape[1] ** 0.5, 16.0)
    if isinstance(values, np.ndarray):
        return min(values.shape[1] ** 0.5, 4.0)
    return min((values.nnz / np.count_nonzero(np.diff(values.indptr))) ** 0.5, 4.0)


def _embedding_share(word_counts: Matrix) -> float:
    """4 for texts of up to four shared words, falling to 1 at sixteen.

    Short texts seldom have a word in common, so they need the language model. Long ones do, and the model reads only
    their beginning.
    """
    words = np.asarray((word_counts > 0).sum(axis=1))
    return float(16 / np.clip(words.sum() / max(np.count_nonzero(words), 1), 4, 16))


def _balanced(found: list[tuple[Block, Matrix]], decimal: str | None, types: np.ndarray | None) -> Fit:
    """Scale each block to its share of the variance.

    Methods weight non-negative features by TF-IDF themselves, so without a signed block, counts stay as they are.
    """
    from pointspectrum.features.scaling import inverse_frequency  # it loads scikit-learn, which edges alone do not need

    signed = any(block["kind"] in feature_blocks.SIGNED for block, _ in found)
    parts: list[Matrix] = []
    start = 0
    for block, values in found:
        n_rows, width = values.shape
        block["scale"] = 1.0
        if block["kind"] == "embedding":  # its axes share one unit, so they are centred but not standardised
            block["mean"] = np.nanmean(values, axis=0).tolist()
            block["scale"] = float(np.sqrt(block["share"] / np.nanvar(values, axis=0).sum()))
        elif isinstance(values, np.ndarray):
            block |= feature_blocks.learn_standardising(values)
            block["scale"] = float(np.sqrt(_shares(block, values) / width))
        else:
            block["unit_rows"] = len(found) > 1 and (signed or block["kind"] != "counts")
            shares = _shares(block, values)
            if signed and block["kind"] != "category" and values.min() >= 0:
                block["idf"] = inverse_frequency(np.bincount(values.indices, minlength=width), n_rows).tolist()
            if signed:
                unit = sp.csr_matrix(feature_blocks.scaled(block, values))
                variance = unit.power(2).sum() / n_rows - np.square(unit.mean(axis=0)).sum()
                # The floor keeps the few rows that differ in an almost constant column from becoming outliers.
                block["scale"] = float(np.sqrt(shares / max(variance, 0.25)))
            elif block["unit_rows"]:
                block["scale"] = float(np.sqrt(shares))
        parts.append(among_all_nodes(feature_blocks.scaled(block, values), members(block, types)))
        block |= {"start": start, "stop": start + width}
        start += width
    encoding = {"format": 2, "decimal": decimal, "blocks": [block for block, _ in found]}
    return Fit(stacked(parts), feature_names(encoding), encoding, [summary(encoding)])


def apply_encoding(attributes: pd.DataFrame | None, encoding: Encoding, types: np.ndarray | None) -> Fit:
    """What `fit_columns` returns, but under a saved model's encoding."""
    attributes = pd.DataFrame() if attributes is None else attributes
    fit = Fit()
    if encoding["blocks"]:
        note = summary(encoding).replace("Features:", "Features, as the model learnt them:", 1)
        fit = Fit(encode(attributes, encoding, types), feature_names(encoding), encoding, [note])
    used = {plain(name) for block in encoding["blocks"] for name in block["columns"]}
    if unused := [name for name in attributes.columns if plain(name) not in used]:
        fit.notes.append(f"Not features: {listed(unused)} (the model does not use them).")
    return fit
