"""Problems to work on paper. The prompt, tagged `problem`, holds the table and asks the values."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..checks import Check, Formula
from ..checks.session import Session
from ..checks.specification import ExerciseChecks

TAG, NEW = "problem", "?"


class Problem:
    def __init__(self, prompt: str) -> None:
        lines = [line.strip() for line in prompt.splitlines() if line.count("|") > 1]
        rows = [line.removeprefix("|").removesuffix("|").split("|") for line in lines]
        if len(rows) < 3 or len({len(row) for row in rows}) > 1:
            raise ValueError(f"The cell tagged `{TAG}` needs one table, with rows of one length.")
        header, _, *body = ([cell.strip(' *`"').lower() for cell in row] for row in rows)
        self.columns = {name: [row[i] for row in body] for i, name in enumerate(header)}
        self.asked = re.findall(r"(?m)^ *[-*] +`(\w+)`", prompt)
        if "document" not in self.columns or not self.asked:
            raise ValueError(f"The cell tagged `{TAG}` lacks a column Document or a list.")
        texts = [re.findall(r"\w+", text) for text in self.columns.pop("document")]
        self.labels = np.array(self.columns.get("class", [""] * len(texts)))
        known = [text for text, label in zip(texts, self.labels, strict=True) if label != NEW]
        self.terms = sorted({term for text in known for term in text})
        self.X = np.array([[text.count(term) for term in self.terms] for text in texts])

    def split(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """X, y, and the counts of the new document."""
        if np.count_nonzero(new := self.labels == NEW) != 1:
            raise ValueError(f"The table needs one row whose Class is {NEW}: the new document.")
        return self.X[~new], self.labels[~new], self.X[new]

    def answers(self, classes: Any, tables: dict[str, Any]) -> dict[str, Any]:
        """What is asked. The tables, by class and perhaps by term, have names like `T_given_C`."""
        values = {}
        for pattern, table in tables.items():
            for k, *term in np.ndindex(table.shape):
                name = pattern.replace("T", self.terms[term[0]]) if term else pattern
                values[name.replace("C", re.sub(r"\W", "_", classes[k]))] = table[k, *term]
        if unknown := [name for name in self.asked if name.lower() not in values]:
            raise ValueError(
                f"The problem asks for {unknown}, but it can ask only for {list(tables)}, "
                "with one of its classes for C and one of its terms for T."
            )
        return {name: values[name.lower()] for name in self.asked}


class ByHand(Check):
    """The oracle and the wrong versions take a `Problem`. Their default serves untagged prompts."""

    def __init__(self, exercise: ExerciseChecks, title: str, oracle: Formula) -> None:
        super().__init__(exercise, title, oracle, examples=[{}], tolerance=1e-3, reveal=False)

    def as_posed(self, session: Session) -> Check:
        prompt = None
        for cell in session.cells({self.exercise.name}):
            prompt = cell.released if TAG in cell.tags else prompt
            if prompt and cell.name == self.exercise.name:
                problem = Problem(prompt)
                versions = self.exercise.wrong_versions
                wrong = [replace(w, answer=partial(w.answer, problem)) for w in versions]
                exercise = replace(self.exercise, wrong_versions=wrong, checks=[])
                return ByHand(exercise, self.title, partial(self.oracle, problem))
        return self
