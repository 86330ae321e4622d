"""Running the master's test cells against one student's notebook. No student code runs here."""

import ast
import builtins
import traceback
from collections.abc import Container
from dataclasses import replace
from typing import Any

from ...checks.observing import Observation
from ...checks.outline import ANSWER, DEMO, SETUP, TEST, Cell, ExerciseCells
from ...checks.session import SESSION, Session
from ...checks.verdicts import NOT_ATTEMPTED, RIGHT, WRONG, Verdict
from ..errors import CourseError
from ..isolation.code import parsed
from ..isolation.program import needed
from ..isolation.remote import CannotFinish, RemoteNotebook
from ..master import Master, defines
from ..own_problems import variable

TEST_FILE = "<test cell>"
GAVE_NO_ID = (
    "Not attempted: each student has their own problem here, and this notebook gives no student "
    "id. The handout has a cell for it, above the answer."
)


class Judge:
    def __init__(self, master: Master, seed: int) -> None:
        self.master, self.seed = master, seed
        self._given: dict[str, Any] = {}  # what the set-up defines

    def verdict(
        self, name: str, student: RemoteNotebook, needs_id: Container[str], is_solution: bool
    ) -> Verdict:
        """Judge one test cell. The answers in `needs_id` count only for a student's own problem."""
        exercise, test = next(
            (e, t) for e in self.master.exercises for t in e.tests if t.name == name
        )
        own = self._own_problem(exercise, student)
        if not own and exercise.answer.name in needs_id:
            return _without_id(exercise, student)
        cells = [
            replace(cell, released=own["problem"]) if own and cell is exercise.problem else cell
            for cell in self.master.cells
        ]
        verdict = self._run(test, exercise, student, Session(self.seed, cells), is_solution)
        return _with_first_cause(replace(verdict, **own), student)

    def _own_problem(self, exercise: ExerciseCells, student: RemoteNotebook) -> dict[str, Any]:
        """Return the verdict's fields for the problem that the student drew, if they drew one."""
        # On Gradescope, a round leaves some of an exercise's test cells empty.
        check_name = next((test.check for test in exercise.tests if test.check), "")
        if not exercise.problem or not check_name:
            return {}
        typed = student.look_up(variable(exercise)).value
        if not isinstance(typed, dict) or not typed.get("student_id"):
            return {}
        course, student_id = (
            str(typed.get(key)).encode(errors="replace").decode()
            for key in ("course", "student_id")
        )
        check = eval(check_name, self._setup())
        try:
            problem = check.own_prompt(exercise.problem.released, course, student_id)
        except ValueError as error:
            raise CannotFinish(f"No problem can be drawn for {exercise.title}. {error}") from error
        return {"course": course, "student_id": student_id, "problem": problem}

    def _run(
        self,
        test: Cell,
        exercise: ExerciseCells,
        student: RemoteNotebook,
        session: Session,
        is_solution: bool,
    ) -> Verdict:
        asserted: list[None] = []
        failure = None
        ours = {SESSION: session, "_asserted": lambda: asserted.append(None)}
        namespace = _Namespace(student, self._setup() | ours)
        try:
            tree = _CountAsserts().visit(ast.parse(parsed(test.source).source))
            exec(compile(ast.fix_missing_locations(tree), TEST_FILE, "exec"), namespace)
        except CannotFinish:
            raise
        except Exception as error:
            failure = self._explain(error, exercise, student)
            if is_solution:  # only the instructor reads this one
                failure.example["cause"] = _in_words(error)
        if student.changed_arguments:
            self._given, student.changed_arguments = {}, False
        heard = list(session.verdicts.values())
        if session.first_failure:
            return session.first_failure
        if failure:
            return replace(failure, title=heard[0].title) if heard else failure
        if heard or asserted:
            return heard[0] if heard else Verdict(exercise.title, RIGHT, "Right.")
        return Verdict(exercise.title, WRONG, "This test cell ran no check and no assert.")

    def _explain(
        self, error: Exception, exercise: ExerciseCells, student: RemoteNotebook
    ) -> Verdict:
        """Why a test cell stopped, without its source or what it expected."""
        seen: Observation | None = getattr(error, "observation", None)
        lead = ""
        if isinstance(error, _Undefined):
            owners = [cell for cell in self.master.having(ANSWER) if error.name in defines(cell)]
            seen = student.failures.get((owners or [exercise.answer])[0].name)
            if seen is None:
                message = f"Your notebook does not define `{error.name}`."
                return Verdict(exercise.title, WRONG, message, absence="undefined")
            lead = f"Your cell for `{error.name}` did not run. "
        if seen and seen.problem == "unwritten":
            return Verdict(exercise.title, NOT_ATTEMPTED, "Not attempted.")
        if seen:
            example = {"your line": seen.line} if seen.line else {}
            verdict = Verdict(exercise.title, WRONG, lead + seen.message, example=example)
            return seen.noted_in(verdict)
        is_plain_assert = traceback.extract_tb(error.__traceback__)[-1].filename == TEST_FILE
        advice = str(error)[:500] if isinstance(error, AssertionError) and is_plain_assert else ""
        return Verdict(exercise.title, WRONG, f"Your answer fails a further test. {advice}".strip())

    def _setup(self) -> dict[str, Any]:
        if not self._given:
            setup, demos, tests, answers = (
                [parsed(cell.source) for cell in self.master.having(role)]
                for role in (SETUP, DEMO, TEST, ANSWER)
            )
            provided = [replace(code, reads=frozenset(), refers=frozenset()) for code in answers]
            given: dict[str, Any] = {SESSION: Session(judging=False)}
            try:
                for code in setup + needed(demos, by=setup + tests + provided):
                    exec(code.source, given)
            except Exception as error:
                raise CourseError(f"The master's set-up fails: {_in_words(error)}") from error
            self._given = given
        return self._given


def _without_id(exercise: ExerciseCells, student: RemoteNotebook) -> Verdict:
    """Return the verdict on a notebook that gives no id, with the error if its id cell failed."""
    message = GAVE_NO_ID
    if variable(exercise) in student.missing:
        _, failure = student.missing[variable(exercise)]
        message += f" Yours failed: {failure.message}"
    return Verdict(exercise.title, NOT_ATTEMPTED, message, absence="no id")


def _with_first_cause(verdict: Verdict, student: RemoteNotebook) -> Verdict:
    """Add why a name was not defined, if the statement that would have bound it failed."""
    cause = student.missing.get(verdict.undefined_name, student.missing.get("*"))
    if not verdict.undefined_name or cause is None:
        return verdict
    statement, failure = cause
    reason = f"That is because `{statement}` failed in grading: {failure.message}."
    verdict = replace(verdict, message=f"{verdict.message} {reason}")
    if failure.problem != "error":
        return verdict
    return replace(verdict, error_type=failure.error_type, error=failure.message)


def _in_words(error: Exception) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


class _Undefined(NameError):
    pass


class _Namespace(dict[str, Any]):
    """A test cell's globals. Only what neither the set-up nor Python defines is the student's."""

    def __init__(self, student: RemoteNotebook, given: dict[str, Any]) -> None:
        super().__init__(given)
        self.student = student

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            return getattr(builtins, name)
        seen = self.student.look_up(name)
        if seen.problem:
            raise _Undefined(f"name {name!r} is not defined", name=name)
        return seen.value


class _CountAsserts(ast.NodeTransformer):
    """Follow each `assert` and `assert_...()` with a call, so that a pass is something seen."""

    def visit_Assert(self, node: ast.stmt) -> list[ast.stmt]:
        return [node, *ast.parse("_asserted()").body]

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        called = ast.unparse(node.value.func) if isinstance(node.value, ast.Call) else ""
        return self.visit_Assert(node) if called.split(".")[-1].startswith("assert") else node
