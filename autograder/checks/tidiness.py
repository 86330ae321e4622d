"""Right values that came from changing an input, or from making it dense."""

from typing import Any

import numpy as np
from scipy import sparse

from . import common
from .frames import is_frame
from .mistakes import Case
from .naming import Attempt, Evidence
from .trials import Outcome

TALL = 3000


def untidy(passed: Evidence, attempt: Attempt) -> Evidence:
    """The first such trial, if there is one, with the mistake noted on its outcome."""
    for trial, outcome in passed:
        if any(call.changed for call in outcome.calls):
            outcome.mistake, outcome.message = common.CHANGES_INPUT, "The result is right, but:"
            return [(trial, outcome)]
    for trial, outcome in passed:
        if outcome.mistake:  # the scenario has seen it
            return [(trial, outcome)]
        # On a tiny input, a harmless chunk is the whole matrix too.
        if densified(trial.case, outcome) and densified(
            tall := _stacked(trial.case), attempt(tall)
        ):
            outcome.mistake = common.MAKES_DENSE
            outcome.message = "The result is right on this tiny input, but:"
            return [(trial, outcome)]
    return []


def densified(case: Case, outcome: Outcome) -> bool:
    whole = {shape for X in _matrices(case) if X.shape[0] > 1 for shape in (X.shape, X.shape[::-1])}
    return any(shape in whole for call in outcome.calls for shape in call.densified)


def _matrices(case: Case) -> list[Any]:
    return [value for value in case.values() if sparse.issparse(value)]


def _stacked(case: Case) -> Case:
    """The same input with its rows repeated until there are thousands."""
    heights = {X.shape[0] for X in _matrices(case)}

    def stack(value: Any) -> Any:
        if getattr(value, "ndim", 0) and value.shape[0] in heights:
            rows = np.arange(TALL + value.shape[0]) % value.shape[0]
            return value.iloc[rows] if is_frame(value) else value[rows]
        return value

    return {name: stack(value) for name, value in case.items()}
