"""Part 4's figures. All models and features in them are scikit-learn's."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import ComplementNB

from ...corpus import Corpus
from ..figures import BLUE, GREEN, GREY, ORANGE, PURPLE, figure


def starving(corpus: Corpus, group: str, models: Mapping[str, Any]) -> None:
    """Halve one group's training posts again and again, and see how many test posts it keeps."""
    label = corpus.target_names.index(group)
    own = np.flatnonzero(corpus.y_train == label)
    sizes = [len(own) // share for share in (1, 2, 4, 8, 16)]
    posts = corpus.X_test[corpus.y_test == label]
    kept = [np.delete(np.arange(len(corpus.y_train)), own[size:]) for size in sizes]
    axes = figure()
    styles = zip((BLUE, ORANGE, GREEN), ("o-", "x--", "s-"), strict=True)
    for (name, model), (colour, style) in zip(models.items(), styles, strict=False):
        fitted = (model.fit(corpus.X_train[rows], corpus.y_train[rows]) for rows in kept)
        found = [100 * np.mean(each.predict(posts) == label) for each in fitted]
        axes.plot(found, style, color=colour, label=name, markersize=7)
    axes.set_xticks(range(len(sizes)), sizes)
    axes.set(xlabel=f"training posts of {group}", ylabel="its test posts recognised (%)")
    axes.set(title="One group shrinks, the others stay as they are", ylim=(-4, 100))
    axes.grid(axis="y", alpha=0.3)
    axes.legend()
    plt.show()


def invented_counts(corpus: Corpus) -> None:
    own = np.bincount(corpus.y_train, _lengths(corpus.X_train))
    order, n_terms = np.argsort(own), len(corpus.vocabulary)
    names = np.array(corpus.target_names)[order]
    panels = figure(9, 4.8, columns=2, sharey=True)
    tokens = {"Each class": own, "Its complement": own.sum() - own}
    for axes, (title, real) in zip(panels, tokens.items(), strict=True):
        share = 100 * n_terms / (real[order] + n_terms)
        bars = axes.barh(names, share, color=ORANGE)
        axes.bar_label(bars, fmt="%.1f", padding=3, size=8)
        axes.set(title=title, xlabel="invented counts (% of all), α = 1", xlim=(0, 100))
        axes.margins(y=0.01)
    panels[0].invert_yaxis()
    plt.show()


def bursts(corpus: Corpus, group: str, terms: Sequence[str], most: int = 10) -> None:
    """The die is rolled once for each token, so a post's count of a term is binomial."""
    X = corpus.X_train[corpus.y_train == corpus.target_names.index(group)]
    lengths, times = _lengths(X), np.arange(most + 1)
    panels = figure(9, 3.5, columns=len(terms), sharey=True, squeeze=False)[0]
    for axes, term in zip(panels, terms, strict=True):
        counts = _lengths(X[:, corpus.vocabulary == term])
        at_least = stats.binom.sf(times[:, None] - 1, lengths, counts.sum() / lengths.sum())
        expected = -np.diff(at_least.sum(axis=1), append=0)
        seen = np.bincount(np.minimum(counts, most), minlength=len(times))
        axes.bar(times, seen, color=BLUE, label="real posts")
        axes.plot(times, expected, "o-", color=ORANGE, label="what the die predicts")
        axes.set_xticks(times, [*times[:-1], f"{most}+"])
        axes.set(title=f'"{term}" in {group}', xlabel="occurrences in a post")
        axes.set(ylim=(0.1, 1000), yscale="log")
    panels[0].set_ylabel("posts")
    panels[0].legend()
    plt.show()


def reweighting(corpus: Corpus, text: str) -> None:
    counts = CountVectorizer(vocabulary=corpus.vocabulary).transform([text])
    columns = counts.indices[np.argsort(-counts.data, kind="stable")]
    steps = {
        "Counts": TfidfTransformer(use_idf=False, norm=None),
        "Log counts": TfidfTransformer(sublinear_tf=True, use_idf=False, norm=None),
        "× idf": TfidfTransformer(sublinear_tf=True, norm=None),
        "Unit length": TfidfTransformer(sublinear_tf=True),
    }
    panels = figure(9, 3.2, columns=len(steps), sharey=True)
    for axes, (title, step) in zip(panels, steps.items(), strict=True):
        values = step.fit(corpus.X_train).transform(counts)[:, columns].toarray()[0]
        bars = axes.barh(corpus.vocabulary[columns], values, color=BLUE)
        axes.bar_label(bars, fmt="%.2g", padding=2, size=8)
        axes.set_title(title)
        axes.margins(x=0.2)
    panels[0].invert_yaxis()
    plt.show()


def ablation(results: Mapping[str, Mapping[str, float]], rivals: int) -> None:
    """A panel for each corpus. The last `rivals` bars are not steps, but other classifiers."""
    panels = figure(9, 3.8, columns=len(results), sharey=True)
    for axes, (title, accuracy) in zip(panels, results.items(), strict=True):
        colours = [GREY] + [BLUE] * (len(accuracy) - rivals - 1) + [ORANGE] * rivals
        bars = axes.barh(list(accuracy), [100 * a for a in accuracy.values()], color=colours)
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.set(title=title, xlabel="test accuracy (%)", xlim=(0, 100))
    panels[0].invert_yaxis()
    plt.show()


def plane(corpus: Corpus, groups: tuple[str, str], terms: tuple[str, str], most: int = 12) -> None:
    """Which of two groups leads, for every document that uses nothing but two terms."""
    model = ComplementNB().fit(corpus.X_train, corpus.y_train)
    singles = CountVectorizer(vocabulary=corpus.vocabulary).transform(terms)
    pair = [corpus.target_names.index(group) for group in groups]
    lead = singles @ np.subtract(*model.feature_log_prob_[pair])
    grid = np.indices((most + 1, most + 1)).reshape(2, -1).T[1:]
    first_leads = grid @ lead > 0
    axes = figure(6, 3.9)
    axes.plot(*grid[first_leads].T, "o", color=BLUE, label=f"{groups[0]} leads")
    axes.plot(*grid[~first_leads].T, "s", color=ORANGE, label=f"{groups[1]} leads")
    angle = np.arctan2(lead[0], -lead[1])  # unlike a slope, defined even if a term is missing
    axes.axline((0, 0), (np.cos(angle), np.sin(angle)), color="black", label="equal scores")
    axes.set(xlabel=f'count of "{terms[0]}"', ylabel=f'count of "{terms[1]}"', aspect="equal")
    axes.set_title("Complement Naive Bayes on two words")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    plt.show()


def two_opinions(
    corpus: Corpus, bayes: Any, svm: Any, groups: tuple[str, str], terms: Sequence[str]
) -> None:
    """What each term adds to the first group's lead, in a fitted ComplementNB and LinearSVC."""
    pair = [corpus.target_names.index(group) for group in groups]
    x, y = (np.subtract(*table[pair]) for table in (bayes.feature_log_prob_, svm.coef_))
    used = np.unique(corpus.X_train[np.isin(corpus.y_train, pair)].indices)
    axes = figure(height=4.4)
    axes.plot(x[used], y[used], ".", color=PURPLE, alpha=0.3, markersize=4)
    for t in np.flatnonzero(np.isin(corpus.vocabulary, terms)):
        axes.plot(x[t], y[t], "ko", markersize=4)
        axes.annotate(corpus.vocabulary[t], (x[t], y[t]), (4, 4), textcoords="offset points")
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(xlabel="complement Naive Bayes", ylabel="linear SVM")
    axes.set_title(f"Weight for {groups[0]} minus weight for {groups[1]}")
    axes.margins(x=0.1)
    plt.show()


def _lengths(X: Any) -> np.ndarray:
    return X @ np.ones(X.shape[1], dtype=int)
