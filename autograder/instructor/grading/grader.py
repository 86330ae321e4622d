"""From one student's work to a record of verdicts."""

import contextlib
import functools
import io
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from ...checks.outline import ANSWER, TEST
from ...checks.verdicts import NOT_ATTEMPTED, RIGHT, Verdict
from ...corpus import load_ahead
from ..errors import CourseError
from ..intake import read_submission
from ..intake.work import OWN, OwnCell, Work
from ..isolation import program
from ..isolation.remote import CannotFinish, RemoteNotebook
from ..isolation.sandbox import Sandbox
from ..isolation.starting import Starter
from ..master import Master
from ..package import all_files
from ..stored import digest
from .judging import Judge
from .records import Record
from .remembering import Memory

# Errors that a student's own machine would not have raised.
LACKING = ("ModuleNotFoundError", "ImportError", "FileNotFoundError", "URLError")

LARGE_CLASS = 30  # in which somebody will import scikit-learn


class Grader:
    def __init__(
        self, master: Master, sandbox: Sandbox, seed: int, others: Sequence[Master] = ()
    ) -> None:
        self.master, self.sandbox, self.seed, self.others = master, sandbox, seed, others
        load_ahead()  # a student's process can only read the cache
        code = [path.read_bytes() for path in all_files()]
        libraries = map(version, ("numpy", "scipy", "scikit-learn"))
        self.versions = digest(sandbox.corpus.fingerprint(), code, *libraries)
        self._judge, self._starter = Judge(master, seed), Starter(sandbox)
        self._proven = False

    def expect(self, students: int) -> None:
        """Start the processes that theirs will be forks of, and go on while those get ready."""
        usual = program.preparation(self.master)
        self._starter.prepare(usual)
        if students >= LARGE_CLASS:
            self._starter.prepare(replace(usual, modules=usual.modules + program.HEAVY))

    def read(self, folder: Path) -> Work:
        return read_submission(folder, self.master, self.others, self.sandbox.limits)

    def grade(self, work: Work, previous: Record | None = None) -> Record:
        """Reuses the previous verdicts if nothing that they depend on has changed."""
        record = self.blank_record(work)
        if work.flag:
            return record
        fingerprint = digest(
            (work.code, work.layout, work.former_setup, work.needs_id),
            [(cell.role, cell.source) for cell in self.master.cells if cell.kind == "code"],
            (record.tests, self.seed, self.versions, self.sandbox.limits, record.unprotected),
        )
        if previous and previous.fingerprint == fingerprint:
            verdicts, doubts = previous.verdicts, previous.doubts
        else:
            has_passed_before = self._memory and self._memory.recalled
            if not has_passed_before:
                self.prove()
            try:
                verdicts, doubts = self._verdicts(work)
            except CannotFinish as cause:
                self.prove()
                return replace(record, failure=str(cause))
            if any(verdict.status != RIGHT for verdict in verdicts.values()):
                self.prove()  # nobody loses a point on the word of an earlier run
        return replace(record, verdicts=verdicts, doubts=doubts, fingerprint=fingerprint)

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
        memory = self._memory  # its trials are taken up now, before any is drawn
        cells = [OwnCell("code", cell.source, [cell.name]) for cell in self.master.having(ANSWER)]
        layout = [OWN if c.role == ANSWER else c.id for c in self.master.cells if c.kind == "code"]
        advice = "Check the master, and the limits in nbgrader_config.py."
        try:
            verdicts, _ = self._verdicts(Work(cells=cells, layout=layout), is_solution=True)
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
        if memory:
            memory.keep()

    @functools.cached_property
    def _memory(self) -> Memory | None:
        """None without a sandbox, where students' code could read and change what is kept."""
        if self.sandbox.unavailable:
            return None
        code = [(cell.role, cell.source) for cell in self.master.cells if cell.kind == "code"]
        key = digest(code, self.master.tests_digest, self.seed, self.versions, sys.version)
        return Memory(key, program.preparation(self.master).modules)

    def _verdicts(
        self, work: Work, is_solution: bool = False
    ) -> tuple[dict[str, Verdict], list[str]]:
        """Each test is judged where it stands and, if it fails there, after the last cell."""
        verdicts: dict[str, Verdict] = {}

        def go_through(notebook: RemoteNotebook, may_retry: bool) -> None:
            with contextlib.closing(notebook):
                for name in notebook.tests():
                    if name not in verdicts or may_retry and verdicts[name].status != RIGHT:
                        new = self._judge.verdict(name, notebook, work.needs_id, is_solution)
                        verdicts[name] = min(verdicts.get(name, new), new, key=_rank)

        with contextlib.redirect_stdout(io.StringIO()), self.master.materials.within_reach():
            steps = program.as_in_jupyter(self.master, work)
            first = RemoteNotebook(self._starter, self.master, steps)
            self._starter.prepare(first.preparation)
            go_through(first, may_retry=True)
            limits_hit = first.limits_hit
            # A crash may have come from outside, as when the machine ran out of memory.
            has_crashed = any(seen.has_crashed for seen in limits_hit)
            may_retry = any(verdict.status != RIGHT for verdict in verdicts.values()) and (
                has_crashed or not program.is_straightforward(self.master, work, steps)
            )
            if may_retry or len(verdicts) < len(self.master.having(TEST)):
                steps = program.after_the_last_cell(self.master, work)
                second = RemoteNotebook(
                    self._starter, self.master, steps, first.used, restores=True
                )
                go_through(second, may_retry)
                limits_hit = limits_hit + second.limits_hit
        ordered = {t.name: verdicts[t.name] for e in self.master.exercises for t in e.tests}
        lacking = [v.error.partition("\n")[0] for v in ordered.values() if v.error_type in LACKING]
        doubts = [f"Lost points for lack of a package or file: {error}" for error in lacking[:1]]
        doubts += [f"Hit a limit: {seen.message}" for seen in limits_hit]
        return ordered, list(dict.fromkeys(doubts))


def _rank(verdict: Verdict) -> tuple[bool, ...]:
    """Of two verdicts on one test, the student gets the better, or else the more telling."""
    return (
        verdict.status != RIGHT,
        verdict.absence == "undefined",
        verdict.status == NOT_ATTEMPTED,
        not verdict.mistake,
        bool(verdict.error_type),
    )
