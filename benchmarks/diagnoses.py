"""How many wrong answers are caught, and how many are named or located.

`caught` tries every small edit of the tests' right answers.
`edited N [SEED]` draws N of those edits, and diagnoses the wrong ones.
`written FILE` diagnoses the answers in a file of benchmarks/wrong_answers/.
"""

import os
import random
import resource
import sys
import time
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
warnings.simplefilter("ignore", SyntaxWarning)
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import sklearn.naive_bayes  # noqa: E402, F401 (a notebook has imported it before any check)
from editing import IMPATIENT, Edited, edited_versions, right_answers  # noqa: E402
from helpers import MASTERS, part_named  # noqa: E402

from autograder.checks import fresh  # noqa: E402
from autograder.checks.verdicts import LOCATED, RIGHT  # noqa: E402

WORKER_BYTES = 3_000_000_000


@dataclass
class Diagnosed:
    answer: Edited
    result: str  # "named", "located", "unexplained" or "passes"
    quoted: list[str]
    seconds: float  # of its slowest check on small inputs

    @property
    def misleads(self) -> bool:
        """Whether lines are quoted, of which none is at fault."""
        at_fault = any(line in quoted for line in self.answer.lines for quoted in self.quoted)
        return bool(self.quoted and self.answer.lines) and not at_fault


def in_parallel(work: Callable[[Edited], Any], answers: list[Edited]) -> list[Any]:
    """Edited code may ask for any amount of memory."""
    limit = resource.RLIMIT_AS, (WORKER_BYTES, WORKER_BYTES)
    with ProcessPoolExecutor(initializer=resource.setrlimit, initargs=limit) as pool:
        return list(pool.map(work, answers, chunksize=4))


def diagnosed(answer: Edited) -> Diagnosed:
    exercise, function = answer.define()
    failures, seconds = [], 0.0
    for check in exercise.checks if exercise else []:
        for inputs in [] if check.large and failures else [None, fresh(3)]:
            start = time.perf_counter()
            verdict = check.judge(function, inputs, 1, IMPATIENT)
            seconds = max(seconds, 0 if check.large else time.perf_counter() - start)
            if verdict.status != RIGHT:
                failures.append(verdict)
                break
    names = {verdict.mistake for verdict in failures} - {""}
    result = "named" if names - {LOCATED} else "located" if names else "unexplained"
    quoted = {line for v in failures for line in v.example.get("look at", "").splitlines()}
    return Diagnosed(answer, result if failures or not exercise else "passes", [*quoted], seconds)


def report(answers: list[Edited]) -> list[Diagnosed]:
    found = in_parallel(diagnosed, answers)
    results, quoting = Counter(d.result for d in found), [d for d in found if d.quoted]
    explained = results["named"] + results["located"]
    print(f"{len(found)} wrong answers: {dict(results)}")
    print(f"named or located: {explained / len(found):.1%}")
    print(
        f"{len(quoting)} quote a line, {sum(len(d.quoted) > 1 for d in quoting)} more than one, "
        f"and {sum(d.misleads for d in quoting)} only a wrong one"
    )
    times = sorted(d.seconds for d in found)
    print(f"slowest small check: median {times[len(times) // 2]:.2f} s, at most {times[-1]:.2f} s")
    for slow in (d for d in found if d.seconds > 3):
        print(f"{slow.seconds:.1f} s:", slow.answer.name, slow.answer.lines)
    return found


def all_edits() -> list[Edited]:
    return [
        answer
        for part in MASTERS
        for name in part_named(part).exercises
        for source in right_answers(part, name)
        for answer in edited_versions(part, name, source)
    ]


def caught() -> None:
    fates = in_parallel(Edited.fate, answers := all_edits())
    print(f"{len(answers)} edits: {dict(Counter(fates))}")
    for answer, _ in filter(lambda pair: pair[1] == "missed", zip(answers, fates, strict=True)):
        print("missed:", answer.name, answer.lines)


def edited(count: str = "1000", seed: str = "0") -> list[Diagnosed]:
    answers = random.Random(int(seed)).sample(all_edits(), int(count))
    fates = in_parallel(Edited.fate, answers)
    return report([answer for answer, fate in zip(answers, fates, strict=True) if fate == "caught"])


def written(path: str) -> list[Diagnosed]:
    names = {e.answer: e.name for part in MASTERS for e in part_named(part).exercises.values()}
    rows = tomllib.loads(Path(path).read_text(encoding="utf-8"))["answer"]
    return report([Edited(r["part"], names[r["name"]], r["source"], r["lines"]) for r in rows])


if __name__ == "__main__":
    {"caught": caught, "edited": edited, "written": written}[sys.argv[1]](*sys.argv[2:])
