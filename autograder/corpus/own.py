"""A reader's own labelled texts as a corpus, from a CSV file or from folders."""

from collections import Counter
from pathlib import Path

import numpy as np

from .data import Corpus, CorpusError, Posts
from .folders import Texts, read_folders
from .tables import read_table

Labelled = list[tuple[str, str]]  # label and text


def read_corpus(
    path: str | Path, text: str = "text", label: str = "label", test_share: float = 0.25
) -> Corpus:
    """From a CSV file with these two columns, or a folder with a subfolder for each class.

    The same `test_share` of each class is held out every time, unless there are folders
    `train` and `test` that decide it.
    """
    root = Path(path).expanduser()
    if not root.exists():
        raise CorpusError(f"There is no file or folder {root.absolute()}.")
    if not 0 < test_share < 1:
        raise CorpusError(f"`test_share` must lie between 0 and 1, but it is {test_share}.")
    if (root / "train").is_dir() and (root / "test").is_dir():
        train, test = (_labelled(read_folders(root / name), root) for name in ("train", "test"))
    else:
        found = read_folders(root) if root.is_dir() else read_table(root, text, label)
        train, test = _split(_labelled(found, root), test_share)
    names = sorted({name for name, _ in train})
    if unlearned := sorted({name for name, _ in test} - set(names)):
        raise CorpusError(
            f"{root} has too few texts to learn and test the classes {unlearned[:5]}."
        )
    texts = [[text for _, text in rows] for rows in (train, test)]
    y = [np.searchsorted(names, [name for name, _ in rows]) for rows in (train, test)]
    try:
        return Posts(root.stem, texts[0], y[0], texts[1], y[1], names).vectorised(quietly=True)
    except ValueError as error:
        raise CorpusError(
            f"The texts in {root} hold no words. Is the right column named?"
        ) from error


def _labelled(found: Texts, root: Path) -> Labelled:
    """Sorted, so that the corpus does not depend on the order of rows or files."""
    spellings: dict[str, str] = {}
    for name in found.labels:
        if (other := spellings.setdefault(name.casefold().removesuffix(".0"), name)) != name:
            raise CorpusError(f"{root} has the labels {other!r} and {name!r}. Choose one spelling.")
    if len(spellings) < 2:
        raise CorpusError(
            f"A classifier needs two classes or more, and {root} has {len(spellings)}."
        )
    notes = found.notes + [f"Left out {len(found.unlabelled)} unlabelled."] * bool(found.unlabelled)
    for note in notes[:5] + [f"... and {len(notes) - 5} more."] * (len(notes) > 5):
        print(note)
    return sorted(zip(found.labels, map(str.strip, found.texts), strict=True))


def _split(rows: Labelled, share: float) -> tuple[Labelled, Labelled]:
    sizes = Counter(name for name, _ in rows)
    to_hold = {name: max(1, min(round(share * size), size - 1)) for name, size in sizes.items()}
    train: Labelled = []
    test: Labelled = []
    for name, text in (rows[i] for i in np.random.RandomState(0).permutation(len(rows))):
        to_hold[name] -= 1
        (test if to_hold[name] >= 0 else train).append((name, text))
    return train, test
