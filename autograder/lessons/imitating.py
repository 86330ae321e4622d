"""What the parts build their wrong versions from, and their slow reference answers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ..checks import Formula
from ..checks.comparing import as_array


def has_underflowed(scores: Any) -> bool:
    table = as_array(scores)
    return table is None or table.dtype.kind != "f" or bool(np.isin(table, (0, -np.inf)).any())


def documents(X: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The terms present in each row, and their counts: for slow loops that never make X dense."""
    X = sparse.csr_matrix(X)
    for start, end in zip(X.indptr, X.indptr[1:], strict=False):
        yield X.indices[start:end], X.data[start:end]


def positions(y: Any) -> np.ndarray:
    return np.arange(len(set(y)))


def model(scores: Formula, **settings: Any) -> Any:
    """As a `partial` with keywords for `scores`, this is a class whose slips can be paired."""
    return classifier(partial(scores, **settings))()


def classifier(scores: Formula, labels: Formula = np.unique) -> type:
    """A learn/predict class that picks from `labels(y)` by `scores(X, y, X_new)`, shape (n, K).

    Near ties come back masked: a student's version of the same mistake may round the other way.
    """

    class Imitation:
        def learn(self, X: Any, y: np.ndarray) -> "Imitation":
            self.X, self.y = X, y
            return self

        def predict(self, X: Any) -> np.ndarray:
            table = np.asarray(scores(self.X, self.y, X))
            second, best = np.sort(table, axis=1)[:, -2:].T
            tied = np.isfinite(best) & (abs(best - second) < 1e-6 * abs(best))
            return np.ma.masked_array(labels(self.y)[table.argmax(axis=1)], tied)

    return Imitation
