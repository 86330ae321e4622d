"""Running the master's test cells against one student's work. No student code runs here."""

import ast
import builtins
import contextlib
import io
import traceback
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...checks.observing import Observation
from ...checks.outline import ANSWER, DEMO, SETUP, TEST, Cell, ExerciseCells
from ...checks.session import SESSION, Session
from ...checks.verdicts import NOT_ATTEMPTED, RIGHT, WRONG, Verdict
from ...corpus import load_corpus
from ..errors import CourseError
from ..intake import read_submission
from ..intake.work import OwnCell, Work
from ..isolation.program import needed, parsed
from ..isolation.remote import CannotFinish, RemoteNotebook
from ..isolation.sandbox import Sandbox
from ..master import Master, defines
from ..package import all_files
from ..stored import digest
from .records import Record

TEST_FILE = "<test cell>"


class Grader:
    def __init__(
        self, master: Master, sandbox: Sandbox, seed: int, others: Sequence[Master] = ()
    ) -> None:
        self.master, self.sandbox, self.seed, self.others = master, sandbox, seed, others
        load_corpus()  # a student's process can only read the cache
        code = [path.read_bytes() for path in all_files()]
        libraries = map(version, ("numpy", "scipy", "scikit-learn"))
        self.versions = digest(sandbox.corpus.fingerprint(), code, *libraries)
        self._given: dict[str, Any] = {}  # what the set-up defines
        self._proven = False

    def read(self, folder: Path) -> Work:
        return read_submission(folder, self.master, self.others, self.sandbox.limits)

    def grade(self, work: Work, previous: Record | None = None) -> Record:
        """Reuses the previous verdicts if nothing that they depend on has changed."""
        record = self.blank_record(work)
        if work.flag:
            return record
        fingerprint = digest(
            [cell for cell in work.cells if cell.kind == "code"],
            [(cell.role, cell.source) for cell in self.master.cells if cell.kind == "code"],
            (record.tests, self.seed, self.versions, self.sandbox.limits, record.unprotected),
        )
        if previous and previous.fingerprint == fingerprint:
            return replace(record, verdicts=previous.verdicts, fingerprint=fingerprint)
        self.prove()
        try:
            return replace(record, verdicts=self._verdicts(work), fingerprint=fingerprint)
        except CannotFinish as cause:
            return replace(record, failure=str(cause))

    def blank_record(self, work: Work) -> Record:
        return Record(
            work,
            tests=self.master.tests_digest,
            corpus=self.sandbox.corpus.name,
            unprotected=self.sandbox.unavailable,
        )

    def prove(self) -> None:
        """A broken test or too tight a limit must stop the run, not zero the class."""
        if self._proven:
            return
        cells = [OwnCell("code", cell.source, [cell.name]) for cell in self.master.having(ANSWER)]
        advice = "Check the master, and the limits in nbgrader_config.py."
        try:
            verdicts = self._verdicts(Work(cells=cells), is_solution=True)
        except CannotFinish as cause:
            raise CourseError(
                f"The master's own solution cannot be run: {cause}\n{advice}"
            ) from cause
        for name, verdict in verdicts.items():
            if verdict.status != RIGHT:
                raise CourseError(
                    f"The master's own solution fails {name}:\n{verdict.text()}\n{advice}"
                )
        self._proven = True

    def _verdicts(self, work: Work, is_solution: bool = False) -> dict[str, Verdict]:
        with (
            contextlib.closing(RemoteNotebook(self.sandbox, self.master, work)) as student,
            contextlib.redirect_stdout(io.StringIO()),
            self.master.materials.within_reach(),
        ):
            return {
                test.name: self._verdict(test, exercise, student, is_solution)
                for exercise in self.master.exercises
                for test in exercise.tests
            }

    def _verdict(
        self, test: Cell, exercise: ExerciseCells, student: RemoteNotebook, is_solution: bool
    ) -> Verdict:
        asserted: list[None] = []
        session, failure = Session(self.seed, self.master.cells), None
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
        if failed := [verdict for verdict in heard if verdict.status != RIGHT]:
            return failed[0]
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
        if isinstance(error, _Undefined):
            owners = [cell for cell in self.master.having(ANSWER) if error.name in defines(cell)]
            seen = student.failures.get((owners or [exercise.answer])[0].name)
            if seen is None:
                return Verdict(
                    exercise.title, WRONG, f"Your notebook does not define `{error.name}`."
                )
            seen = replace(
                seen, message=f"Your cell for `{error.name}` did not run. {seen.message}"
            )
        if seen and seen.problem == "unwritten":
            return Verdict(exercise.title, NOT_ATTEMPTED, "Not attempted.")
        if seen:
            example = {"your line": seen.line} if seen.line else {}
            return Verdict(exercise.title, WRONG, seen.message, example=example)
        is_plain_assert = traceback.extract_tb(error.__traceback__)[-1].filename == TEST_FILE
        advice = str(error)[:500] if isinstance(error, AssertionError) and is_plain_assert else ""
        return Verdict(exercise.title, WRONG, f"Your answer fails a further test. {advice}".strip())

    def _setup(self) -> dict[str, Any]:
        if not self._given:
            setup, demos, tests, answers = (
                [parsed(cell.source) for cell in self.master.having(role)]
                for role in (SETUP, DEMO, TEST, ANSWER)
            )
            provided = [replace(code, uses=frozenset()) for code in answers]
            given: dict[str, Any] = {SESSION: Session(judging=False)}
            try:
                for code in setup + needed(demos, by=setup + tests + provided):
                    exec(code.source, given)
            except Exception as error:
                raise CourseError(f"The master's set-up fails: {_in_words(error)}") from error
            self._given = given
        return self._given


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
