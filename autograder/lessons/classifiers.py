"""What the checks of learn/predict classes, and of their features, share."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from ..checks import Case, Check, Difference, Flaw, common, show
from ..checks.comparing import as_array, difference
from ..checks.mistakes import WrongVersion
from ..checks.trials import try_imitation
from ..corpus import Corpus, load_corpus, sources
from .shared_mistakes import LABELS_AS_INDICES, LEARN_NOT_SELF, SHARED_STATE

MARGIN = 0.01  # between the two best log scores: far more than float32 can lose on small inputs
CLOSE_DOCUMENTS = 120
INTERFACE_MISTAKES = [LABELS_AS_INDICES, common.DENSE_ONLY]


def learn_then_predict(Classifier: Any, X: Any, y: np.ndarray, X_new: Any) -> Any:
    """Only the predictions count here. `use_the_interface` judges the rest, once."""
    model = Classifier()
    model.learn(X, y)
    predictions = model.predict(X_new)
    array = as_array(predictions)
    flat = array is not None and array.shape in ((X_new.shape[0], 1), (1, X_new.shape[0]))
    return np.ravel(predictions) if flat else predictions


# A check of one aspect of a class. Tidiness is judged once, by the check of its interface.
class_check = functools.partial(Check, scenario=learn_then_predict, rows="X_new", tidy=False)


def use_the_interface(Classifier: Any, X: Any, y: np.ndarray, *others: Any, **settings: Any) -> Any:
    """`others` are any further arguments of `learn`, and last the documents to predict."""
    *extra, X_new = others
    model = Classifier(**settings)
    returned = model.learn(X, y, *extra)
    if returned is not model:
        raise Flaw(LEARN_NOT_SELF, f"Your `learn` returns {show(returned)}.")
    predictions = model.predict(X_new)
    classes, positions = np.unique(y, return_inverse=True)
    Classifier(**settings).learn(X * 3, np.roll(classes, 1)[positions], *extra)
    first = as_array(predictions)
    if first is not None and (
        difference(first, model.predict(X_new))
        or difference(first, Classifier(**settings).learn(X, y, *extra).predict(X_new))
    ):
        message = "Your predictions changed when a second classifier learned other labels."
        raise Flaw(SHARED_STATE, message)
    return predictions


def staying_sparse(answer: Any, X: Any, *others: Any) -> Any:
    result = answer(X, *others)
    if issparse(X) and not issparse(result) and getattr(as_array(result), "shape", ()) == X.shape:
        raise Flaw(common.MAKES_DENSE, "Your result is not a sparse matrix.", result)
    return result


class Reference:
    """One of scikit-learn's Naive Bayes classes, behind the lesson's interface."""

    def __init__(self, estimator: str, **settings: Any) -> None:
        self.estimator, self.settings = estimator, settings

    def __call__(self) -> "Reference":
        return Reference(self.estimator, **self.settings)

    def learn(self, X: Any, y: np.ndarray) -> "Reference":
        from sklearn import naive_bayes  # slow to import, and a set-up cell must be quick

        self.model = getattr(naive_bayes, self.estimator)(**self.settings).fit(X, y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model.predict(X)

    def scores(self, X: Any, y: np.ndarray, X_new: Any) -> np.ndarray:
        return self().learn(X, y).model.predict_joint_log_proba(X_new)

    def fair_case(
        self,
        X: Any,
        y: np.ndarray,
        X_new: Any,
        forgiving: Iterable[WrongVersion] = (),
        margin: float = MARGIN,
    ) -> Case:
        """Drop near ties from `X_new`, and rows where a mistake judged elsewhere would show."""
        case = {"X": X, "y": y, "X_new": X_new}
        scores = self.scores(X, y, X_new)
        second, best = np.sort(scores, axis=1)[:, -2:].T
        keep = best - second > margin
        for wrong in forgiving:
            imitation = try_imitation(learn_then_predict, wrong.answer, case)
            keep &= np.ma.filled(imitation.value == np.unique(y)[scores.argmax(axis=1)], False)
        return case | {"X_new": X_new[keep]}

    def close_case(self, X: Any, y: np.ndarray, X_new: Any, margin: float = MARGIN / 5) -> Case:
        """Keep the documents nearest to a decision boundary, where even a small error shows."""
        X, X_new = csr_matrix(X), np.unique(X_new, axis=0)
        second, best = np.sort(self.scores(X, y, X_new), axis=1)[:, -2:].T
        nearest = [row for row in np.argsort(best - second) if best[row] - second[row] > margin]
        shortest_first = sorted(nearest[:CLOSE_DOCUMENTS], key=lambda row: X_new[row].sum())
        return {"X": X, "y": y, "X_new": csr_matrix(X_new[shortest_first])}

    def full_corpus(self, margin: float = 1e-3) -> Case:
        corpus = shared_corpus()
        return self.fair_case(corpus.X_train, corpus.y_train, corpus.X_test, margin=margin)

    def corpus_sample(self, rng: np.random.Generator) -> Case:
        """Other training posts, so that remembered predictions are of no use."""
        corpus = shared_corpus()
        train = rng.choice(len(corpus.y_train), 1200, replace=False)
        test = rng.choice(len(corpus.y_test), 400, replace=False)
        columns = np.flatnonzero(corpus.X_train[train].getnnz(axis=0) > 1)
        X, X_new = corpus.X_train[train][:, columns], corpus.X_test[test][:, columns]
        return self.fair_case(X, corpus.y_train[train], X_new, margin=0.1)

    def describe(self, case: Case, found: Difference) -> str:
        scores = self.scores(case["X"], case["y"], case["X_new"][found.at[0]])[0]
        return (
            f"For the document below you predict `{show(found.actual)}`, not "
            f"`{show(found.expected)}`. The right scores are `{show(scores.round(3))}` "
            f"for the classes `{show(np.unique(case['y']))}`."
        )


def with_enough_rows(draw: Callable[[np.random.Generator], Case]) -> Callable[..., Case]:
    """Draw again until `fair_case` leaves some documents, and the three sizes differ."""

    def redraw(rng: np.random.Generator) -> Case:
        while True:
            case = draw(rng)
            if case["X_new"].shape[0] > max(case["X"].shape):
                return case

    return redraw


def shared_corpus() -> Corpus:
    """The checks' own copy, which nothing in the notebook can rebind or change."""
    return _loaded(sources.asked_for())


@functools.cache
def _loaded(name: str) -> Corpus:
    return load_corpus()
