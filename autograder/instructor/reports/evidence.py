"""How much it means that two answers share some traits, given the rest of the class.

Evidence is roughly the logarithm of the odds against chance, so that of several answers adds up.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .traits import Traits

IMAGINED = 3  # classmates who answered otherwise, so that a tiny class makes nothing look rare
COINCIDENCE = 1.0  # what any one likeness is forgiven
MARGIN = 5.0  # this and the weights below were chosen with benchmarks/copying.py


@dataclass(frozen=True)
class Kind:
    name: str
    worth: float  # of one token or phrase that nobody else has
    overlap: float  # how much of the shorter answer must be shared
    passage: float  # or else, how much that is rare
    few: float = 0  # the share of a large class that may have a trait which is still rare


CODE = Kind("code", worth=0.12, overlap=0.8, passage=80)
COMMENTS = Kind("comments", worth=0.3, overlap=0.5, passage=15)
SENTENCES = Kind("sentences", worth=0.45, overlap=0.5, passage=20, few=0.02)


def needed(comparisons: int) -> float:
    """The more comparisons there are, the more coincidences."""
    return MARGIN + float(np.log(max(comparisons, 1)))


def between(kind: Kind, answers: list[Traits]) -> sparse.csr_array:
    """The evidence for each two answers, above the diagonal."""
    sizes = {trait: size for answer in answers for trait, size in answer.items()}
    column = {trait: i for i, trait in enumerate(sizes)}
    columns = np.array([column[trait] for answer in answers for trait in answer], int)
    starts = np.cumsum([0, *map(len, answers)])
    has = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(answers), len(sizes)))
    size = np.array([*sizes.values()], float)
    answered = sum(map(bool, answers))
    shared = (has.multiply(size) @ has.T).toarray()
    rare = (has.multiply(size * _rarity(kind, has.sum(axis=0) - 2, answered)) @ has.T).toarray()
    lengths = shared.diagonal()
    smaller = np.minimum.outer(lengths, lengths)
    closeness = shared / np.maximum(np.add.outer(lengths, lengths), 1)
    a, b = np.nonzero(np.triu(_is_alike(kind, shared, rare, smaller), 1))
    rivals = np.zeros(shared.shape, int)
    for row in np.union1d(a, b):
        rivals[row] = _as_great(closeness[row]) - 2
    others = np.maximum(rivals[a, b], rivals[b, a])
    found = _weigh(kind, shared[a, b], rare[a, b], _surprise(others, answered - 2))
    return sparse.csr_array((found[found > 0], (a[found > 0], b[found > 0])), shared.shape)


def against(kind: Kind, solution: Traits, answers: list[Traits]) -> np.ndarray:
    """The evidence that each answer comes from the solution."""
    answered = sum(map(bool, answers))
    common = [answer.keys() & solution.keys() for answer in answers]
    shared = rare = np.array([sum(solution[trait] for trait in traits) for traits in common])
    if kind is CODE:  # many arrive at the solution's code, but nobody at its words
        holders = Counter(trait for traits in common for trait in traits)
        weights = {t: solution[t] * _rarity(kind, n - 1, answered) for t, n in holders.items()}
        rare = np.array([sum(weights[trait] for trait in traits) for traits in common])
    whole = np.full(len(answers), sum(solution.values()))
    smaller = whole if kind is CODE else np.minimum(whole, [len(answer) for answer in answers])
    found = _weigh(kind, shared, rare, _surprise(_as_great(shared) - 1, answered - 1))
    return found * _is_alike(kind, shared, rare, smaller)


def of_mistake(makers: int, students: int) -> float:
    """Halved, since the code that makes the mistake is weighed too."""
    return max(float(_surprise(makers - 2, students - 2)) - COINCIDENCE, 0) / 2


def _is_alike(kind: Kind, shared: np.ndarray, rare: np.ndarray, smaller: np.ndarray) -> np.ndarray:
    return (shared > 0) & ((shared >= kind.overlap * smaller) | (rare >= kind.passage))


def _weigh(kind: Kind, shared: np.ndarray, rare: np.ndarray, surprise: np.ndarray) -> np.ndarray:
    """Few others come as close, and the pieces are rare. A short answer can surprise but little."""
    whole = np.minimum(surprise, 2 * kind.worth * shared)
    return np.maximum(whole + kind.worth * rare - COINCIDENCE, 0)


def _surprise(others: ArrayLike, classmates: int) -> np.ndarray:
    return np.log((classmates + IMAGINED) / np.add(others, IMAGINED))


def _rarity(kind: Kind, others: ArrayLike, answered: int) -> np.ndarray:
    """1 for a trait that nobody else has. It falls slowly enough for a ring of copies to show."""
    few = IMAGINED + kind.few * answered
    return few / (few + np.maximum(others, 0))


def _as_great(values: np.ndarray) -> np.ndarray:
    """For each value, how many are at least as great."""
    return len(values) - np.searchsorted(np.sort(values), values)
