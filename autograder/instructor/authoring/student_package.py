"""The code that goes into a handout: the engine, and the lesson as a recording with no answers."""

import ast
import contextlib
import io
import os
import pickle
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from filelock import FileLock

from ... import files
from ...checks import Check, Part
from ...checks.outline import ANSWER, DEMO, SETUP, TEST
from ...checks.recorded import SUFFIX
from ...checks.running import run_cell
from ...checks.session import SESSION, Session
from ...corpus import sources
from .. import private_cache
from ..isolation.code import Code, inside_magics, parsed
from ..isolation.program import needed
from ..master import Master
from ..package import HOLDS_ANSWERS, PACKAGE, all_files, files_used_by
from ..stored import digest
from .recording import Recorder
from .stand_ins import CannotRecord

LOADER = '''"""This part's checks and hints. They were recorded, and hold no answers."""

from autograder.checks.recorded import load

globals().update(load(__file__))
'''
Files = dict[str, bytes]


def with_answers(master: Master) -> Files:
    """The lesson as it is, which can also draw fresh inputs and further problems."""
    used = {*files_used_by(master.code()), *(PACKAGE / "study").glob("*.py")}
    return {_name(path, master): path.read_bytes() for path in sorted(used)}


def without_answers(master: Master, course_value: str) -> Files:
    """An instructor's own lesson.py is among these, in the place of the real one."""
    _refuse_if_named(
        r"autograder[\w.]*(?:\.| +import +\(?[\w, ]*\b)(?:reference|counting|mistakes)\b", master
    )
    kept = {
        name: content
        for name, content in with_answers(master).items()
        if not HOLDS_ANSWERS.fullmatch(name.removesuffix(".py").replace("/", "."))
    }
    # Recording a part takes up to half a minute, and is the same after a change of prose.
    ingredients = digest(
        [path.read_bytes() for path in all_files()],
        [cell.source for cell in master.cells if cell.kind == "code"],
        [exercise.problem.released for exercise in master.exercises if exercise.problem],
        master.materials.digests,
        course_value,
    )
    uses_corpus = _cached(f"uses-corpus-{ingredients[:24]}", lambda: _checks_use_corpus(master))
    corpora = _corpora_at_hand() if uses_corpus else []
    key = digest(ingredients, [source.fingerprint() for source in corpora])
    names = [source.name for source in corpora]
    return kept | _cached(f"recording-{key[:24]}", lambda: _recordings(master, course_value, names))


def _cached(name: str, make: Callable[[], Any]) -> Any:
    """Return what `make` returns, from the instructor's cache if it has been made before."""
    try:
        path = private_cache.folder() / name
    except OSError:
        return make()
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            private_cache.make_room()
            files.write(path, pickle.dumps(make()))
        return pickle.loads(path.read_bytes())


def _checks_use_corpus(master: Master) -> bool:
    with contextlib.redirect_stdout(io.StringIO()), master.materials.within_reach():
        parts = [value.part for value in _solution(master).values() if _is_lesson(value)]
    exercises = [exercise for part in parts for exercise in part.exercises.values()]
    return any(check.data_in_use() for exercise in exercises for check in exercise.checks)


def _corpora_at_hand() -> list[sources.Source]:
    corpora = [sources.Source(None)]
    if sources.asked_for() != "practice" and (archive := sources.local_archive()):
        corpora.append(sources.Source(archive))
    return corpora


def _recordings(master: Master, course_value: str, corpora: list[str]) -> Files:
    made: Files = {}
    with contextlib.redirect_stdout(io.StringIO()), master.materials.within_reach():
        solution = _solution(master)
        lessons = {n: v for n, v in solution.items() if _is_lesson(v)}
        if not lessons and any(isinstance(value, Check | Part) for value in solution.values()):
            raise CannotRecord("the set-up imports its checks one by one, not their module")
        for alias, module in lessons.items():
            checks = [name for name, value in vars(module).items() if isinstance(value, Check)]
            offered = "|".join([*checks, "part", "hint", "passed", "progress", "py"])
            _refuse_if_named(rf"(?<![\w.]){alias}\.(?!({offered})\b)\w+", master)
            recorder = Recorder(module, master, solution, course_value)
            for corpus in corpora:
                with _asking_for(corpus):
                    recorder.add_large_inputs()
            if not corpora:
                recorder.add_large_inputs()
            name = _name(Path(str(module.__file__)), master)
            made |= {name: LOADER.encode(), name.removesuffix(".py") + SUFFIX: recorder.pickled()}
    return made


def _solution(master: Master) -> dict[str, Any]:
    """Return the namespace in which the master's answers have run, with all that they need."""
    required = [parsed(cell.source) for cell in master.having(SETUP, ANSWER)]
    required += needed([parsed(cell.source) for cell in master.having(DEMO, TEST)], by=required)
    cells = [parsed(cell.source) for cell in master.cells if cell.kind == "code"]
    namespace = {"__name__": "__main__", SESSION: Session(judging=False), "display": print}
    with _asking_for("practice"):  # the quickest, if the set-up loads a corpus at all
        for code in cells:
            if code in required:
                _run_without_ipython(code, namespace)
    return namespace


def _run_without_ipython(code: Code, namespace: dict[str, Any]) -> None:
    """Run a cell of the solution. Of a magic, only the Python that it is given runs, if any."""
    for text in code.statements:
        if "get_ipython" in parsed(text).reads:
            for inner in inside_magics(ast.parse(text).body[0]):
                _run_without_ipython(inner, namespace)
            continue
        # Vetting has run it all. Only here may a name be unknown, as `inline` after a magic is.
        with contextlib.suppress(NameError):
            run_cell(text, namespace)


def _is_lesson(value: Any) -> bool:
    return isinstance(value, ModuleType) and isinstance(vars(value).get("part"), Part)


def _refuse_if_named(pattern: str, master: Master) -> None:
    for cell in master.cells:
        if cell.kind == "code" and (found := re.search(pattern, cell.released)):
            raise CannotRecord(f"a cell uses `{found[0]}`")


def _name(path: Path, master: Master) -> str:
    folder = PACKAGE.parent if PACKAGE in path.resolve().parents else master.materials.folder
    return path.resolve().relative_to(folder.resolve()).as_posix()


@contextlib.contextmanager
def _asking_for(corpus: str) -> Iterator[None]:
    before, os.environ["BAYES_COURSE_CORPUS"] = sources.asked_for(), corpus
    try:
        yield
    finally:
        os.environ["BAYES_COURSE_CORPUS"] = before
