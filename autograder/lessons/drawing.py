"""Small random training sets, with classes of unequal sizes."""

import numpy as np
from scipy.sparse import csr_matrix

from ..checks.inputs import Rng, counts

LABELS = ("art", "cars", "food", "law", "music", "space", "sport")


def labels(rng: Rng, sizes: list[int]) -> np.ndarray:
    """Shuffled labels, `sizes[k]` of the k-th in sorted order: strings, or numbers with gaps."""
    pool = np.array(LABELS) if rng.random() < 0.5 else np.arange(2, 40, 3)
    names = np.sort(rng.choice(pool, len(sizes), replace=False))
    return rng.permutation(np.repeat(names, sizes))


def skewed_sizes(rng: Rng, n_classes: int) -> list[int]:
    """A different number of documents for each class."""
    return rng.permutation(np.arange(1, n_classes + 2))[:n_classes].tolist()


def labelled_counts(rng: Rng, most: int = 5) -> tuple[csr_matrix, np.ndarray]:
    """A training set whose numbers of documents, terms and classes all differ."""
    n_classes = int(rng.integers(2, 4))
    y = labels(rng, skewed_sizes(rng, n_classes))
    n_terms = int(rng.choice([n for n in (4, 5, 6) if n != len(y)]))
    return csr_matrix(counts(rng, len(y), n_terms, most)), y
