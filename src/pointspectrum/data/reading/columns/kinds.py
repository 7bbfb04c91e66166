"""What kind of feature a node column is, or why it is none."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pointspectrum.arrays import blocks
from pointspectrum.data.reading import cells, usual_names
from pointspectrum.data.reading.columns import vectors
from pointspectrum.data.reading.table import is_unnamed, plain, words

IDENTIFIES = "only identifies rows"
EMPTY = "empty"
_SAMPLE = 20_000


@dataclass
class Kind:
    """`name` is a kind of block in the encoding, or None with the `reason` why the column is left out.

    `numbers` are the column's, if all its cells had to be parsed to find its kind.
    """

    name: str | None
    reason: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    numbers: np.ndarray | None = field(default=None, compare=False)


def kind_of(name: str, column: pa.Array, source: str, decimal: str | None) -> Kind:
    if vectors.is_packed(column):
        return Kind("vector")
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return Kind("date")
    if cells.is_list(column) and not pa.types.is_nested(column.type.value_type):
        return _kind_of_list(_sample(column), None) or Kind(None, "no item repeats")
    if pa.types.is_nested(column.type) or column.type in (pa.binary(), pa.large_binary()):
        return Kind(None, "nested or binary")
    sample = _sample(column)
    if plain(name) == "label":
        return Kind(None, IDENTIFIES if _repeated_share(sample) < 0.5 else "looks like a class: see dataset.label")
    if not cells.is_text(column):
        if cells.is_numeric(column):
            return _kind_of_numbers(name, cells.as_numbers(sample, source, decimal))
        sample = cells.as_text(sample)
    numbers = cells.as_numbers(sample, source, decimal)
    parsed = ~np.isnan(numbers)
    if not parsed.all():
        known = parsed | ~cells.matches(sample, cells.MISSING)
        if not known.any():
            return Kind(None, EMPTY)
        odd = sample.filter(known & ~parsed)
        if parsed.sum() < 2 * len(odd) or len(np.unique(numbers[parsed])) < 2 * len(odd.unique()):
            if cells.matches(odd, cells.DATE).sum() >= 2 / 3 * known.sum():
                return Kind("date")
            return _kind_of_text(name, cells.without_markers(sample).drop_null())
    # Leading zeros mark a code, such as a postcode. Single digits, as in a wide table of 0 and 1, have none.
    if not np.nanmax(np.abs(numbers)) < 10 and cells.matches(sample, r"^0\d\d+$").any():
        return _kind_of_codes(sample)
    return replace(_kind_of_numbers(name, numbers[parsed]), numbers=numbers if len(numbers) == len(column) else None)


def is_true_or_false(column: pa.Array) -> bool:
    if not cells.is_text(column):
        return pa.types.is_boolean(column.type)
    # Arrow compiles a pattern anew for each call, which adds up over thousands of columns. One cell rules most out.
    filled = column.drop_null()
    if len(filled) and filled[0].as_py().casefold() not in ("true", "false"):
        return False
    return bool(cells.matches(filled, "(?i)^(true|false)$").all())


def _sample(column: pa.Array) -> pa.Array:
    column = column.drop_null()
    return column if len(column) <= _SAMPLE else column.take(blocks.sample(len(column), _SAMPLE))


def _repeated_share(values: pa.Array) -> float:
    """The share of the values that are not the only one of their kind."""
    counts = pc.value_counts(values).field("counts").to_numpy()
    return float(counts[counts > 1].sum() / max(len(values), 1))


def _kind_of_codes(values: pa.Array) -> Kind:
    return Kind("category") if _repeated_share(values) >= 0.2 else Kind(None, IDENTIFIES)


def _kind_of_numbers(name: str, numbers: np.ndarray) -> Kind:
    if np.isinf(numbers).any() or (numbers != np.round(numbers)).any() or numbers.max() <= 1:
        return Kind("number")
    named = words(name) or [""]
    distinct = len(np.unique(numbers))
    if distinct > 0.9 * len(numbers):
        in_sequence = np.ptp(numbers) == distinct - 1 and distinct >= (5 if numbers.min() in (0, 1) else 20)
        old_index = is_unnamed(name) and (name == "column 0" or not name.startswith("column"))
        if in_sequence or old_index or _names_an_identifier(named):
            return Kind(None, IDENTIFIES)
    if named[-1] in usual_names.CODE_WORDS and np.mean(numbers == 0) < 0.7:
        return _kind_of_codes(pa.array(numbers))
    return Kind("number")


def _names_an_identifier(named: list[str]) -> bool:
    return named[-1] in usual_names.IDENTIFIER_WORDS or named[0] in ("id", "phone")


def _kind_of_text(name: str, sample: pa.Array) -> Kind:
    named = words(name) or [""]
    repeated = _repeated_share(sample)
    distinct = len(sample.unique())
    mostly_distinct = distinct > 0.5 * len(sample)
    personal = bool({named[-1], "".join(named[-2:])} & usual_names.PERSONAL_NAMES) or _names_an_identifier(named)
    is_name = mostly_distinct and named[-1] in usual_names.NAME_WORDS
    if (personal and mostly_distinct) or (repeated < 0.5 and _are_addresses(sample)):
        return Kind(None, IDENTIFIES)
    if cells.matches(sample, r"^\(.*,.*\]$|^\[.*,.*\)$").mean() >= 0.5:  # intervals, as pandas and R cut them
        return _kind_of_codes(sample)
    bracketed = cells.matches(sample, r"(?s)^[\[{].*[\]}]$|^\(.*,.*\)$").mean() >= 0.9
    for separator in "" if is_name else ";|, ":
        used = cells.matches(sample, rf"\S\s*[{separator}]\s*\S").mean()
        if (used >= 0.05 or (bracketed and separator == " ")) and (kind := _kind_of_list(sample, separator, bracketed)):
            return kind
    rows, items = cells.as_words(sample)
    wordy = (
        len(items) >= 1.5 * len(sample)
        and cells.matches(sample, rf"\s|[^\x{{0}}-\x{{2e7f}}]|{cells.UNSPACED}").mean() >= 0.4
    )
    if not is_name and repeated >= (0.8 if wordy else 0.5):
        return Kind("category")
    if wordy and len(np.unique(rows[_repeats(items)])) >= 0.3 * len(sample):
        return Kind("text")
    return Kind(None, IDENTIFIES) if is_name else _kind_of_codes(sample)


def _are_addresses(sample: pa.Array) -> bool:
    return cells.matches(sample, r"^\S+@\S+$|^https?://\S+$|^[+(]\d[\d ()./-]{6,}$").mean() >= 0.9


def _repeats(items: pa.Array) -> np.ndarray:
    codes = items.dictionary_encode().indices.to_numpy()
    return np.bincount(codes)[codes] > 1


def _kind_of_list(sample: pa.Array, separator: str | None, bracketed: bool = True) -> Kind | None:
    sample = sample.slice(0, 2000)
    rows, items = cells.as_items(sample, separator)
    if len(items) == 0:
        return None
    lengths = np.unique(np.bincount(rows)[rows])
    numeric = not cells.is_text(cells.normal(items)) or cells.matches(items, cells.NUMBER).all()
    if numeric and len(lengths) == 1 and lengths[0] > 1:
        return Kind("vector", settings={"separator": separator, "width": int(lengths[0])})
    items = cells.as_categories(cells.normal(items)).drop_null()
    if not bracketed:
        # Prose has commas too, but its pieces are long and seldom the same.
        short = pc.mean(pc.count_substring(items, " ")).as_py() < 2
        if (separator == " " and not numeric) or not short or _repeated_share(items) < 0.6:
            return None
    return Kind("list", settings={"separator": separator}) if _repeated_share(items) > 0 else None
