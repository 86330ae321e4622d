"""Running a test cell, and reading its result. Grading and a notebook's last cell both do so."""

import ast
import codeop
import inspect
import math
from numbers import Real
from types import CodeType
from typing import Any

import numpy as np

from .verdicts import RIGHT, WRONG, Verdict

FILENAME = "<test cell>"
ASSERTED = "__bayes_course_asserted__"  # in the namespace: the list that passed asserts add to
SCORE_OUT_OF_RANGE = "ScoreOutOfRange"  # the `error_type` of a verdict on such a result


def run_cell(source: str, namespace: dict[str, Any], compiler: codeop.Compile | None = None) -> Any:
    """Run Python code as a cell, and return the result that Jupyter would show below it.

    Each assert that passes, now or in a function that is called later, adds to the list
    `namespace[ASSERTED]`. A `compiler` remembers `from __future__ import ...` for later cells.
    """
    compiler = compiler or codeop.Compile()
    compiler.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    namespace.setdefault(ASSERTED, [])
    tree = ast.parse(source)
    last = tree.body[-1] if tree.body else None
    tree = ast.fix_missing_locations(_CountAsserts().visit(tree))
    result: Any = None
    if isinstance(last, ast.Expr) and last is tree.body[-1] and not _is_silenced(last, source):
        result = ast.Expression(tree.body.pop().value)
    _evaluate(compiler(tree, FILENAME, "exec"), namespace)
    return _evaluate(compiler(result, FILENAME, "eval"), namespace) if result else None


def verdict_on_result(title: str, result: Any, points: float) -> Verdict | None:
    """Return the verdict on a test cell that ended in a number or in False, and otherwise None.

    As in nbgrader, a number is the points that the cell gives.
    """
    if isinstance(result, bool | np.bool_):
        return None if result else Verdict(title, WRONG, "Your answer fails a further test.")
    if not isinstance(result, Real):
        return None
    try:
        score = float(result)
    except OverflowError:
        score = math.inf
    if math.isclose(score, points, rel_tol=1e-6):  # ten times 0.1, even in float32
        return Verdict(title, RIGHT, f"Earns {points:g} of {points:g} points.")
    if 0 <= score < points:
        return Verdict(title, WRONG, f"Earns {score:g} of {points:g} points.", partial_credit=score)
    error = f"The test cell ends in {score:g}, which is not a score from 0 to {points:g}."
    message = f"{error} It gives no points."
    return Verdict(title, WRONG, message, error_type=SCORE_OUT_OF_RANGE, error=error)


def _is_silenced(last: ast.Expr, source: str) -> bool:
    """Whether a semicolon follows a cell's last expression."""
    line = source.encode().splitlines()[(last.end_lineno or 0) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")


def _evaluate(code: CodeType, namespace: dict[str, Any]) -> Any:
    value = eval(code, namespace)
    if not code.co_flags & inspect.CO_COROUTINE:
        return value
    import asyncio  # slow to import, and seldom needed
    from concurrent.futures import ThreadPoolExecutor

    if asyncio._get_running_loop() is None:
        return asyncio.run(value)
    with ThreadPoolExecutor(1) as thread:  # a kernel's own loop is busy with the present cell
        return thread.submit(asyncio.run, value).result()


class _CountAsserts(ast.NodeTransformer):
    """Follow each `assert` and `assert_...()` with a note, so that a pass is something seen."""

    def visit_Assert(self, node: ast.stmt) -> list[ast.stmt]:
        return [node, *ast.parse(f"{ASSERTED}.append(True)").body]

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        called = ast.unparse(node.value.func) if isinstance(node.value, ast.Call) else ""
        return self.visit_Assert(node) if called.split(".")[-1].startswith("assert") else node
