"""Part 1's figures. `model` is a fitted MultinomialNB."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import confusion_matrix

from ...corpus import Corpus
from ..figures import BLUE, GREEN, GREY, ORANGE, confusion_table, figure


def class_sizes(corpus: Corpus) -> None:
    sizes = np.bincount(corpus.y_train)
    axes = figure(height=4.6)
    bars = axes.barh(corpus.target_names, sizes, color=BLUE)
    axes.bar_label(bars, [f"{size / sizes.sum():.3f}" for size in sizes], padding=3, size=8)
    axes.set(xlabel="training posts", title="Size and prior of each class")
    axes.margins(x=0.08, y=0.01)
    axes.invert_yaxis()
    plt.show()


def term_rates(model: Any, corpus: Corpus, terms: Sequence[str], groups: Sequence[str]) -> None:
    columns = _columns(corpus, terms)
    never = 1e-6
    axes = figure()
    for i, (group, colour, marker) in enumerate(
        zip(groups, (BLUE, ORANGE, GREEN), "osD", strict=False)
    ):
        counts = model.feature_count_[corpus.target_names.index(group)]
        rates = np.maximum(counts[columns] / counts.sum(), never)
        rows = np.arange(len(columns)) + 0.18 * (i - 1)
        axes.plot(rates, rows, marker, color=colour, label=group)
    axes.set(xscale="log", xlabel="P(term | class), unsmoothed", title="Three loaded dice")
    axes.set_xticks(
        [never, 1e-5, 1e-4, 1e-3, 1e-2], ["never", "0.00001", "0.0001", "0.001", "0.01"]
    )
    axes.minorticks_off()
    axes.set_yticks(range(len(columns)), corpus.vocabulary[columns])
    axes.grid(axis="y", alpha=0.3)
    axes.invert_yaxis()
    axes.legend(loc="lower right")
    plt.show()


def smoothing(counts: Sequence[int], terms: Sequence[str]) -> None:
    panels = figure(9, 2.8, columns=3, sharey=True)
    for axes, alpha in zip(panels, (0, 1, 10), strict=True):
        total = sum(count + alpha for count in counts)
        bars = axes.bar(terms, [(count + alpha) / total for count in counts], color=BLUE)
        axes.bar_label(bars, [f"{count + alpha}/{total}" for count in counts], size=8)
        axes.set_title(f"α = {alpha}")
        axes.tick_params(axis="x", rotation=45)
    panels[0].set(ylabel="P(term | class)", ylim=(0, 0.7))
    plt.show()


def underflow(model: Any, corpus: Corpus) -> None:
    lengths = np.asarray(corpus.X_test.sum(axis=1)).ravel()
    post = corpus.X_test[np.abs(lengths - 200).argmin()]
    tokens = np.random.default_rng(0).permutation(np.repeat(post.indices, post.data))
    best = np.argsort(-model.predict_joint_log_proba(post)[0])[:2]
    left, right = figure(9, 3.6, columns=2, sharex=True)
    for k, colour, style in zip(best, (BLUE, ORANGE), ("-", "--"), strict=True):
        logs = np.append(model.class_log_prior_[k], model.feature_log_prob_[k, tokens])
        product = np.cumprod(np.exp(logs))
        exponents = np.log10(product, out=np.full(len(product), -360.0), where=product > 0)
        left.plot(exponents, style, color=colour)
        right.plot(np.cumsum(logs), style, color=colour, label=corpus.target_names[k])
    left.axhline(-323.3, color=GREY, linewidth=0.8)
    left.text(len(tokens), -318, "smallest float64", color=GREY, ha="right")
    ticks = ["1", "$10^{-100}$", "$10^{-200}$", "$10^{-300}$", "0"]
    left.set_yticks([0, -100, -200, -300, -360], ticks)
    left.set(title="Product of probabilities", xlabel="tokens read", ylabel="running product")
    right.set(title="Sum of logarithms", xlabel="tokens read", ylabel="running sum")
    gap = -np.diff(model.predict_joint_log_proba(post)[0, best])[0]
    right.legend(title=f"final gap: {gap:.0f}")
    plt.show()


def confusion(y_true: np.ndarray, y_predicted: np.ndarray, names: Sequence[str]) -> None:
    confusion_table(confusion_matrix(y_true, y_predicted), names)


def evidence(model: Any, corpus: Corpus, text: str, groups: tuple[str, str]) -> None:
    columns = _columns(corpus, CountVectorizer().build_analyzer()(text))
    a, b = (corpus.target_names.index(group) for group in groups)
    pulls = np.append(
        model.class_log_prior_[a] - model.class_log_prior_[b],
        model.feature_log_prob_[a, columns] - model.feature_log_prob_[b, columns],
    )
    axes = figure(height=1.2 + 0.24 * len(pulls))
    axes.barh(range(len(pulls)), pulls, color=np.where(pulls > 0, BLUE, ORANGE))
    axes.set_yticks(range(len(pulls)), ["(prior)", *corpus.vocabulary[columns]])
    axes.axvline(0, color=GREY, linewidth=0.8)
    winner = groups[0] if pulls.sum() > 0 else groups[1]
    axes.set(
        xlabel=f"← {groups[1]}      difference in log probability      {groups[0]} →",
        title=f"In all, {winner} leads by {abs(pulls.sum()):.1f}",
    )
    axes.invert_yaxis()
    plt.show()


def _columns(corpus: Corpus, terms: Sequence[str]) -> list[int]:
    """Unknown terms are left out, as the vectorizer leaves them out."""
    column = {term: i for i, term in enumerate(corpus.vocabulary)}
    return [column[term] for term in terms if term in column]
