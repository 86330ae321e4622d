"""The corpus as texts and as counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix


class CorpusError(Exception):
    """The corpus cannot be had. The message says why and what to do."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of our stack frames."""
        return [str(self)]


@dataclass(frozen=True, repr=False)
class Corpus:
    name: str  # "newsgroups", "practice", or that of a reader's own file
    X_train: csr_matrix
    y_train: np.ndarray
    X_test: csr_matrix
    y_test: np.ndarray
    vocabulary: np.ndarray  # the term of each column
    target_names: list[str]  # the group of each label


@dataclass(frozen=True, repr=False)
class Posts:
    name: str
    train: list[str]
    y_train: np.ndarray
    test: list[str]
    y_test: np.ndarray
    target_names: list[str]

    def without(self, parts: Sequence[str]) -> "Posts":
        from sklearn.datasets import _twenty_newsgroups as cleaning

        def strip(text: str) -> str:
            if "headers" in parts:
                text = cleaning.strip_newsgroup_header(text)
            if "footers" in parts:
                text = cleaning.strip_newsgroup_footer(text)
            if "quotes" in parts:
                text = cleaning.strip_newsgroup_quoting(text)
            return text

        return replace(self, train=[*map(strip, self.train)], test=[*map(strip, self.test)])

    def vectorised(self, quietly: bool = False) -> Corpus:
        from sklearn.feature_extraction.text import CountVectorizer

        vectorizer = CountVectorizer()
        train, test = _with_progress(self.train, "training"), _with_progress(self.test, "test")
        X_train = vectorizer.fit_transform(self.train if quietly else train).sorted_indices()
        X_test = vectorizer.transform(self.test if quietly else test)
        terms = vectorizer.get_feature_names_out()
        return Corpus(
            self.name, X_train, self.y_train, X_test, self.y_test, terms, self.target_names
        )


def _with_progress(texts: list[str], subset: str) -> Iterator[str]:
    label = f"\rCounting the words of the {subset} posts (only this once):"
    for done, text in enumerate(texts):
        if done % 2000 == 0:
            print(label, f"{done / len(texts):.0%}", end="", flush=True)
        yield text
    print(label, "100%")
