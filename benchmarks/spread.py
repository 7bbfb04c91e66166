"""How every benchmark states repeated measurements."""

from collections.abc import Iterable
from statistics import fmean, stdev


def spread(values: Iterable[float], digits: int = 1) -> str:
    """The mean ± the sample deviation, as in a sweep's report. One value has no deviation."""
    values = [float(value) for value in values]
    return f"{fmean(values):.{digits}f}" + (f" ± {stdev(values):.{digits}f}" if len(values) > 1 else "")
