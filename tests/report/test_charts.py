import numpy as np
import pandas as pd

from pointspectrum.report.charts import curves, heatmap


def test_a_curve_spans_its_box_and_skips_gaps_and_constant_columns():
    (curve,) = curves(pd.DataFrame({"epoch": [0, 1, 2, 4], "loss": [4, np.nan, 0, 1], "alpha": 1.0}))
    assert curve.points == "0.00,0.00 50.00,100.00 100.00,75.00"
    assert (curve.low, curve.high, curve.last, curve.epochs) == (0, 4, 1, (0, 4))


def test_a_long_curve_is_thinned_but_keeps_its_spike():
    (curve,) = curves(pd.DataFrame({"epoch": range(10_001), "loss": np.arange(10_001) == 1234}, dtype=float))
    assert len(curve.points.split()) < 310
    assert "12.34,0.00" in curve.points


def test_matched_columns_put_agreement_on_the_diagonal():
    matched = heatmap([[1, 0, 9], [0, 5, 0]], match=True)
    assert (matched.columns, matched.counts) == ([2, 1, 0], [[9, 0, 1], [0, 5, 0]])
    assert matched.shares[0] == [0.9, 0, 0.1]


def test_shares_count_the_columns_that_are_cut():
    wide = heatmap([[1] * 50])
    assert (wide.cut, len(wide.columns), wide.shares[0][0]) == (True, 30, 0.02)
