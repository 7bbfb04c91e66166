"""The points of a sweep, from an experiment's axes and the command line's."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Transformer

from pointspectrum.errors import InputError
from pointspectrum.runs.arguments import MAX_JOBS, expand_ranges

Point = dict[str, Any]
Axes = dict[str, list[Any]]


def parse_axes(overrides: Sequence[str], parser: OverridesParser) -> Axes:
    """The values of each key. Of two overrides of one key, the later counts."""
    axes = {}
    for override in parser.parse_overrides(list(overrides)):
        if override.is_sweep_override() and not override.is_discrete_sweep():
            raise InputError(f"{override.input_line}: a grid needs a list of values. Intervals are for a search.")
        values = override.sweep_iterator(Transformer.encode) if override.is_sweep_override() else [override.value()]
        axes[override.key_or_group] = list(islice(values, MAX_JOBS + 1))
    return axes


def written_axes(params: Mapping[str, Any], parser: OverridesParser) -> Axes:
    """The axes of an experiment's file, where values are written as on the command line."""
    texts = {key: "null" if values is None else str(values) for key, values in params.items()}
    return parse_axes([f"{key}={expand_ranges(key, text)}" for key, text in texts.items()], parser)


def grid_points(axes: Axes, where: Mapping[str, Axes], typed: Axes) -> list[Point]:
    """Every combination. `where` replaces `axes` for the points that meet its condition, and `typed` replaces both.

    >>> grid_points({"method": ["gcn", "chebnet"]}, {"method=chebnet": {"k": [2, 3]}}, {})
    [{'method': 'gcn'}, {'method': 'chebnet', 'k': 2}, {'method': 'chebnet', 'k': 3}]
    """

    def completions(point: Point) -> Iterator[Point]:
        met = {f"{key}={value}" for key, value in point.items()}
        local = {key: values for condition in where if condition in met for key, values in where[condition].items()}
        current = {**axes, **local, **typed}
        key = next((key for key in current if key not in point), None)
        if key is None:
            yield point
            return
        for value in current[key]:
            yield from completions({**point, key: value})

    points = list(islice(completions({}), MAX_JOBS + 1))
    if not 0 < len(points) <= MAX_JOBS:
        raise InputError(f"A sweep needs from 1 to {MAX_JOBS:,} jobs; this one has {'more' if points else 'none'}.")
    return points
