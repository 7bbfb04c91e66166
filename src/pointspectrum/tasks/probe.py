"""The linear probe that turns any embedding into labels."""

import warnings
from typing import Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

PENALTIES = (0.1, 1.0, 10.0, 100.0)  # scikit-learn's C
MOST_ROWS = 100_000


class LinearProbe:
    """Logistic regression on an embedding that is centred and scaled as a whole to unit mean length."""

    def __init__(self) -> None:
        self.c = 10.0

    def fit(self, embedding: np.ndarray, y: np.ndarray, validation: np.ndarray | None = None) -> Self:
        """`y` is -1 where unknown. The nodes in `validation` only choose C, which later fits keep."""
        x = embedding - embedding.mean(0)
        x /= np.linalg.norm(x, axis=1).mean() or 1
        known = np.flatnonzero(y >= 0)
        train = known if validation is None else np.setdiff1d(known, validation)
        train = np.random.default_rng(0).permutation(train)[:MOST_ROWS]
        # The products are so small that a pool of threads only slows them.
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            if validation is not None and len(validation):
                held = validation[:MOST_ROWS]
                models = [_regression(c).fit(x[train], y[train]) for c in PENALTIES]
                best = max(reversed(models), key=lambda model: model.score(x[held], y[held]))
            else:
                best = _regression(self.c).fit(x[train], y[train])
        self.c = best.C
        shares = best.predict_proba(x)
        self.labels_, self.confidence_ = best.classes_[shares.argmax(1)], shares.max(1)
        return self


def _regression(c: float) -> LogisticRegression:
    return LogisticRegression(C=c, max_iter=300)
