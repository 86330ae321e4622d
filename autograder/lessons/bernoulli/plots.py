"""Part 2's figures. `bernoulli` and `multinomial` are fitted scikit-learn models."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from sklearn.feature_selection import SelectKBest
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from ...corpus import Corpus
from ..figures import BLUE, GREY, ORANGE, figure

STYLES: dict[str, dict[str, Any]] = {
    "multinomial": {"color": BLUE, "marker": "o", "label": "multinomial"},
    "Bernoulli": {"color": ORANGE, "marker": "s", "label": "Bernoulli"},
}


def coins(bernoulli: Any, corpus: Corpus, terms: Sequence[str], groups: Sequence[str]) -> None:
    columns = [i for term in terms for i in np.flatnonzero(corpus.vocabulary == term)]
    panels = figure(9, 3, columns=len(groups), sharey=True)
    for axes, group in zip(panels, groups, strict=True):
        k = corpus.target_names.index(group)
        shares = bernoulli.feature_count_[k, columns] / bernoulli.class_count_[k]
        axes.barh(corpus.vocabulary[columns], 1, color=GREY, alpha=0.2)
        bars = axes.barh(corpus.vocabulary[columns], shares, color=ORANGE)
        axes.bar_label(bars, fmt="%.2f", padding=3, size=8)
        axes.set(title=group, xlabel="share of posts with the term", xlim=(0, 1.15))
    panels[0].invert_yaxis()
    plt.show()


def votes(X: Any, y: np.ndarray, document: Any, terms: Sequence[str]) -> None:
    """How far each term moves a two-class decision, in both models."""
    x = document.toarray()[0]
    multinomial, bernoulli = MultinomialNB().fit(X, y), BernoulliNB().fit(X, y)
    logs = {
        "Multinomial": x * multinomial.feature_log_prob_,
        "Bernoulli": stats.bernoulli.logpmf(x > 0, np.exp(bernoulli.feature_log_prob_)),
    }
    order = [*np.flatnonzero(x), *np.flatnonzero(x == 0)]
    labels = {
        "Multinomial": [f"{terms[t]} × {x[t]}" for t in order],
        "Bernoulli": [f"{terms[t]} {'present' if x[t] else 'absent'}" for t in order],
    }
    a, b = bernoulli.classes_
    panels = figure(10, 3.2, columns=2, sharex=True)
    for axes, (name, table) in zip(panels, logs.items(), strict=True):
        pulls = np.subtract(*np.column_stack([bernoulli.class_log_prior_, table[:, order]]))
        colours = np.where(pulls > 0, BLUE, ORANGE)
        bars = axes.barh(["(prior)", *labels[name]], pulls, color=colours)
        axes.bar_label(bars, [f"{pull:+.2f}" if pull else "" for pull in pulls], padding=3, size=9)
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_title(f"{name}: {a if pulls.sum() > 0 else b} leads by {abs(pulls.sum()):.2f}")
        axes.set_xlabel(f"← {b}      difference in log probability      {a} →")
        axes.margins(x=0.15)
        axes.invert_yaxis()
    plt.show()


def by_length(multinomial: Any, bernoulli: Any, corpus: Corpus, group: str) -> None:
    bands = np.digitize(corpus.X_test.getnnz(axis=1), [50, 75, 100, 150, 250])
    used = np.unique(bands)
    names = np.array(["< 50", "50–74", "75–99", "100–149", "150–249", "250 +"])[used]
    k = corpus.target_names.index(group)

    def percent(hits: np.ndarray) -> list[float]:
        return [100 * hits[bands == band].mean() for band in used]

    left, right = figure(10, 3.6, columns=2, sharey=True)
    for model, style in zip((multinomial, bernoulli), STYLES.values(), strict=True):
        predictions = model.predict(corpus.X_test)
        left.plot(names, percent(predictions == corpus.y_test), **style)
        right.plot(names, percent(predictions == k), **style)
    right.plot(names, percent(corpus.y_test == k), ":", color="black", label="true label")
    left.set(title="Classified correctly", ylabel="% of test posts", ylim=(0, 100))
    right.set_title(f"Sent to {group}")
    for axes in (left, right):
        axes.set_xlabel("distinct terms in the post")
    right.legend()
    plt.show()


def head_starts(bernoulli: Any, corpus: Corpus) -> None:
    empty = bernoulli.predict_joint_log_proba(np.zeros((1, len(corpus.vocabulary))))[0]
    panels = {
        "Handicap: how far the\nempty post's score lags": empty.max() - empty,
        "Distinct terms in an\naverage training post": (
            bernoulli.feature_count_.sum(axis=1) / bernoulli.class_count_
        ),
        "Training posts": bernoulli.class_count_,
        "Test posts sent here": np.bincount(bernoulli.predict(corpus.X_test), minlength=len(empty)),
    }
    rows = stats.rankdata(empty, method="ordinal")
    all_axes = figure(10, 5, columns=4, sharey=True)
    for axes, (title, values), colour in zip(
        all_axes, panels.items(), (ORANGE, GREY, GREY, BLUE), strict=True
    ):
        axes.bar_label(axes.barh(rows, values, color=colour), fmt="%.0f", padding=2, size=8)
        axes.set_title(title, size=10)
        axes.margins(x=0.2, y=0.01)
    all_axes[0].set_yticks(rows, corpus.target_names)
    plt.show()


def informative_terms(bernoulli: Any, corpus: Corpus, also: Sequence[str]) -> None:
    bits = dict(zip(corpus.vocabulary, _information(bernoulli), strict=True))
    best = sorted(bits, key=bits.__getitem__)[:-21:-1]
    others = [term for term in also if term in bits and term not in best]
    axes = figure(9, 3.4)
    for terms, colour, label in ((best, BLUE, "the best 20"), (others, GREY, "for comparison")):
        axes.bar(terms, [bits[term] for term in terms], color=colour, label=label)
    plt.setp(axes.get_xticklabels(), rotation=50, ha="right", rotation_mode="anchor")
    axes.set(ylabel="bits", title="Mutual information between a term's presence and the class")
    axes.margins(x=0.01)
    axes.legend()
    plt.show()


def crossing(bernoulli: Any, corpus: Corpus) -> None:
    bits = _information(bernoulli)
    sizes = [k for k in (10, 20, 30, 50, 100, 300, 1000, 3000, 10_000, 30_000) if k < len(bits)]
    sizes.append(len(bits))
    accuracies = []
    for k in sizes:
        selector = SelectKBest(lambda X, y: bits, k=k).fit(corpus.X_train, corpus.y_train)
        train, test = selector.transform(corpus.X_train), selector.transform(corpus.X_test)
        models = (model.fit(train, corpus.y_train) for model in (MultinomialNB(), BernoulliNB()))
        accuracies.append([100 * model.score(test, corpus.y_test) for model in models])
    curves = np.transpose(accuracies)
    left, right = figure(10, 3.8, columns=2, sharex=True)
    for curve, style in zip(curves, STYLES.values(), strict=True):
        left.plot(sizes, curve, markersize=4, **style)
    right.plot(sizes, curves[1] - curves[0], "o-", color="black", markersize=4)
    right.axhline(0, color=GREY, linewidth=0.8)
    left.set(title="Accuracy on the test posts", ylabel="%", xscale="log")
    right.set(title="Bernoulli's lead", ylabel="percentage points")
    for axes in (left, right):
        axes.set_xlabel("terms kept")
        axes.xaxis.set_major_formatter("{x:,.0f}")
    left.legend()
    plt.show()


def _information(bernoulli: Any) -> np.ndarray:
    """By way of SciPy's G-test, since scikit-learn takes minutes for this many terms."""
    seen, sizes = bernoulli.feature_count_, bernoulli.class_count_[:, None]
    by_chance = sizes * seen.sum(axis=0) / sizes.sum()
    observed, expected = (np.vstack([table, sizes - table]) for table in (seen, by_chance))
    g = stats.power_divergence(observed, np.maximum(expected, 1e-12), lambda_=0).statistic
    return g / (sizes.sum() * np.log(4))
