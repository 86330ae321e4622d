"""Asking a check for fresh inputs, and help with drawing them."""

from dataclasses import dataclass

import numpy as np

Rng = np.random.Generator


@dataclass(frozen=True)
class Fresh:
    count: int


def fresh(count: int) -> Fresh:
    """Ask a check for `count` more inputs. In grading, they come from the course's secret seed."""
    return Fresh(count)


def counts(rng: Rng, rows: int, columns: int, most: int = 5) -> np.ndarray:
    """Return a table of small whole numbers. Nearly half are zero, though no whole row is."""
    table = rng.integers(1, most + 1, (rows, columns)) * (rng.random((rows, columns)) < 0.5)
    table[np.arange(rows), rng.integers(columns, size=rows)] += 1
    return table
