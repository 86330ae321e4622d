"""Reference answers that several parts build on."""

from typing import Any

import numpy as np
import scipy
from scipy.sparse import csr_matrix

from ..checks import Formula
from .imitating import documents


def class_sizes(y: Any) -> np.ndarray:
    return np.array([list(y).count(label) for label in sorted(set(y))])


def reference_counts(X: Any, y: Any) -> np.ndarray:
    classes = sorted(set(y))
    table = np.zeros((len(classes), X.shape[1]))
    for label, (terms, counts) in zip(y, documents(X), strict=True):
        table[classes.index(label), terms] += counts
    return table


def reference_priors(y: Any) -> np.ndarray:
    return scipy.special.log_softmax(np.log(class_sizes(y)))


def score_table(score: Formula, X: Any, log_prior: Any, log_likelihood: Any) -> np.ndarray:
    """`score(log priors, counts, log likelihoods)` over the terms that each document holds.

    Documents with equally many terms go together. The axes are term, document and class.
    """
    X, log_prior, by_term = csr_matrix(X), np.ravel(log_prior), np.asarray(log_likelihood).T
    table, sizes = np.zeros((X.shape[0], len(log_prior))), np.diff(X.indptr)
    for size in set(sizes.tolist()):
        rows = np.flatnonzero(sizes == size)
        places = X.indptr[rows] + np.arange(size)[:, None]
        table[rows] = score(log_prior, X.data[places, None], by_term[X.indices[places]])
    return table


def term_by_term(prior: Any, counts: np.ndarray, logs: np.ndarray) -> np.ndarray:
    return prior + (counts * logs).sum(axis=0)
