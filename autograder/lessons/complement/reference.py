"""Part 4's reference answers: slow and general, so that a wrong version swaps one piece."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ...checks import Formula
from ..by_hand import Problem
from ..counting import score_table, term_by_term
from ..imitating import documents

PROBLEM = Problem("""
| Class | Document |
|---|---|
| bread | flour oven flour |
| bread | oven salt oven |
| salad | leek oil salt |
| soup | leek salt leek |
| soup | salt oven |
| ? | leek leek oven |
- `oven_outside_soup`\n- `tokens_outside_soup`\n- `weight_leek_soup`\n- `score_soup`
""")


def counts_outside(X: Any, y: Any) -> np.ndarray:
    classes = sorted(set(y))
    table = np.zeros((len(classes), X.shape[1]))
    for label, (terms, values) in zip(y, documents(X), strict=True):
        for k, other in enumerate(classes):
            if other != label:
                table[k, terms] += values
    return table


def weights_by(weight: Formula, outside: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    """`weight(count, its row, the whole table, alpha)` for each entry."""
    return np.array([[weight(n, row, outside, alpha) for n in row] for row in outside])


def reciprocal(n: float, row: np.ndarray, table: np.ndarray, a: float) -> float:
    """One over the smoothed probability."""
    return math.fsum(m + a for m in row) / (n + a)


def of_reciprocal(function: Formula) -> Formula:
    return partial(weights_by, lambda *entry: function(reciprocal(*entry)))


reference_weights = of_reciprocal(math.log)


def worked_by_hand(
    problem: Problem = PROBLEM,
    *,
    counts: Formula = counts_outside,
    weights: Formula = reference_weights,
    score: Formula = lambda new, table, y: table @ new,
) -> dict[str, Any]:
    X, y, (new,) = problem.split()
    table = weights(outside := counts(X, y))
    values = {"T_outside_C": outside, "tokens_outside_C": outside.sum(axis=1)}
    values |= {"weight_T_C": table, "score_C": score(new, table, y)}
    return problem.answers(np.unique(y), values)


def entries_by(value: Formula, X: Any) -> sparse.csr_matrix:
    """`value(entry, row, column)` in place of each entry that is not zero."""
    table = np.zeros(X.shape)
    for i, (terms, entries) in enumerate(documents(X)):
        for t, entry in zip(terms, entries, strict=True):
            table[i, t] = value(entry, i, t)
    return sparse.csr_matrix(table)


def scaled_by(length: Formula, X: Any, idf: np.ndarray) -> sparse.csr_matrix:
    """Each entry times its idf, over `length(table of these products, row, column)`."""
    table = X @ np.diag(idf)
    return entries_by(lambda entry, i, t: entry / length(table, i, t), table)


reference_rows = partial(scaled_by, lambda table, i, t: math.hypot(*table[i]))


def reference_boundary(weights: np.ndarray, idf: np.ndarray, a: int, b: int) -> np.ndarray:
    """Entry t is the lead that a document gets from a single token of term t."""
    singles = entries_by(lambda entry, i, t: idf[t], np.eye(len(idf)))
    scores = score_table(term_by_term, singles, np.zeros(len(weights)), weights)
    return np.array([row[a] - row[b] for row in scores])
