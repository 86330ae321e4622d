"""Part 2's reference answers: slow and general, so that a wrong version swaps one piece."""

import math
from typing import Any

import numpy as np

from ...checks import Formula
from ..by_hand import Problem
from ..counting import class_sizes, reference_counts, reference_priors
from ..imitating import documents


def count_documents(X: Any, y: Any) -> np.ndarray:
    return reference_counts(X > 0, y)


def heads(n: float, size: float, a: float, **others: Any) -> float:
    present, absent = n + a, size - n + a
    return present / (present + absent)


def coins(counts: Any, sizes: Any, alpha: float = 1.0, *, coin: Formula = heads) -> np.ndarray:
    """One probability at a time, from its count n and all that a wrong formula might use."""
    K, V = counts.shape
    return np.array(
        [
            [coin(n=n, size=size, a=alpha, K=K, V=V, sizes=sizes, total=total) for n in row]
            for row, total, size in zip(counts, counts.sum(axis=1), sizes, strict=True)
        ]
    )


def log_toss(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    return np.log(np.where(x > 0, p, 1 - p))


def every_term(X: Any, log_prior: Any, p: np.ndarray, *, toss: Formula = log_toss) -> np.ndarray:
    """Visits all V terms for each document and class: only for small inputs."""
    rows = np.array([np.bincount(terms, counts, p.shape[1]) for terms, counts in documents(X)])
    return log_prior + toss(rows[:, None], p).sum(axis=-1)


def reference_information(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    from sklearn.metrics import mutual_info_score

    tables = (np.array([column, sizes - column]) for column in counts.T)
    return np.array([mutual_info_score(None, None, contingency=t) for t in tables]) / math.log(2)


def reference_selection(information: np.ndarray, k: int) -> np.ndarray:
    beaten_by = [sum(other > value for other in information) for value in information]
    return np.array([beaten_by.index(place) for place in range(k)])


PROBLEM = Problem("""
| Class | Document |
|---|---|
| kitchen | salt pan salt |
| kitchen | pan oil |
| kitchen | salt |
| garage | oil tyre oil |
| garage | tyre |
| ? | oil oil salt |
- `salt_given_kitchen`\n- `no_tyre_given_kitchen`\n- `likelihood_kitchen`\n- `posterior_kitchen`
""")


def worked_by_hand(
    problem: Problem = PROBLEM,
    priors: Formula = reference_priors,
    counts: Formula = count_documents,
    coin: Formula = heads,
    toss: Formula = log_toss,
    evidence: Formula = sum,
) -> dict[str, float]:
    X, y, new = problem.split()
    p = coins(counts(X, y), class_sizes(y), coin=coin)
    likelihoods = np.exp(every_term(new, 0, p, toss=toss)[0])
    joint = np.exp(priors(y)) * likelihoods
    values = {"T_given_C": p, "no_T_given_C": 1 - p, "likelihood_C": likelihoods}
    return problem.answers(np.unique(y), values | {"posterior_C": joint / evidence(joint)})
