"""`bayes-course grade` against stock nbgrader and a bare process, in one run.

Usage: python benchmarks/grading.py [CLASS_SIZE ...]    (default: 100)
"""

import csv
import itertools
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import timeit
from pathlib import Path

import nbformat
from measuring import Usage, fill_scikit_learns_cache, measure
from nbformat.v4 import new_code_cell, new_notebook

from autograder import files
from autograder.instructor.authoring import new_course
from autograder.instructor.commands.samples import ASSIGNMENT, SLIPS, solved
from autograder.instructor.course import Course
from autograder.instructor.master import without_markers

STOCK_CLASS = 6
IMPORTS = "import numpy as np\nfrom scipy import sparse\n"
AS_THE_SOURCE_LESSON = """
from sklearn.datasets import fetch_20newsgroups
from sklearn.feature_extraction.text import CountVectorizer
train, test = fetch_20newsgroups(subset="train"), fetch_20newsgroups(subset="test")
vectorizer = CountVectorizer()
X_train, y_train = vectorizer.fit_transform(train.data), train.target
X_test = vectorizer.transform(test.data)
"""
FROM_THE_CACHE = """
from autograder.corpus import load_corpus
corpus = load_corpus()
X_train, y_train, X_test = corpus.X_train, corpus.y_train, corpus.X_test
"""
PREDICT = "ours = NaiveBayesMultinomial().learn(X_train, y_train).predict(X_test)\n"
COMPARE = """
from sklearn.naive_bayes import MultinomialNB
assert (ours == MultinomialNB().fit(X_train, y_train).predict(X_test)).all()
"""


def answers(course: Course) -> str:
    return "\n".join(without_markers(c.source) for c in course.master(ASSIGNMENT).having("answer"))


def stock(course: Course, folder: Path, loading: str) -> float:
    """Seconds for each further submission. Start-up and feedback are left out, in its favour."""
    marks = {"grade": True, "solution": False, "locked": True, "points": 1, "schema_version": 3}
    test = new_code_cell(PREDICT + COMPARE, metadata={"nbgrader": marks | {"grade_id": "test"}})
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    cells = [new_code_cell(IMPORTS + loading), new_code_cell(answers(course)), test]
    files.write(
        folder / "source/a/a.ipynb", nbformat.writes(new_notebook(cells=cells, metadata=kernel))
    )
    measure(["nbgrader", "generate_assignment", "a"], folder)
    seconds = []
    for size in (1, STOCK_CLASS):
        for student in range(size):
            release = (folder / "release/a/a.ipynb").read_bytes()
            files.write(folder / f"submitted/{student}/a/a.ipynb", release)
        seconds.append(measure(["nbgrader", "autograde", "a", "--force"], folder).seconds)
    measure(["nbgrader", "export"], folder)
    if {row["score"] for row in read_rows(folder / "grades.csv")} != {"1.0"}:
        raise SystemExit("The stock notebook did not pass, so its time means nothing.")
    return (seconds[1] - seconds[0]) / (STOCK_CLASS - 1)


def floor(course: Course, scratch: Path) -> float:
    """One sandboxed process that imports, loads the cached matrices, learns and predicts."""
    sandbox = course.grader(ASSIGNMENT).sandbox
    if sandbox.unavailable:
        raise SystemExit(f"This benchmark needs the sandbox: {sandbox.unavailable}.")
    scratch.mkdir()
    command = [
        *sandbox.command(scratch)[:-3],
        "-c",
        IMPORTS + FROM_THE_CACHE + answers(course) + "\n" + PREDICT,
    ]
    env = sandbox.environment(scratch)
    return min(timeit.repeat(lambda: subprocess.run(command, env=env, check=True), number=1))


def ours(folder: Path, size: int) -> Usage:
    """A third are right; the rest have one slip or two. No two notebooks hold the same code."""
    course = new_course.create(folder)
    pairs = itertools.cycle(itertools.combinations(SLIPS, 2))
    singles = itertools.cycle(SLIPS)
    for student in range(size):
        names = [(), (next(singles),), next(pairs)][student % 3]
        signed = ("    def learn(", f"    # {student}\n    def learn(")
        notebook = solved(course, ASSIGNMENT, [*(SLIPS[name] for name in names), signed])
        files.write(folder / "download" / f"{student}.ipynb", json.dumps(notebook))
    used = measure(["bayes-course", "grade", ASSIGNMENT, "download"], folder)
    rows = read_rows(course.results(ASSIGNMENT) / "grades.csv")
    right = {int(row["student_id"]) for row in rows if float(row["score"]) == 34}
    if len(rows) != size or right != set(range(0, size, 3)):
        raise SystemExit("The class was not graded rightly, so the time means nothing.")
    return used


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def main(scratch: Path, sizes: list[int]) -> None:
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    fill_scikit_learns_cache(scratch / "sklearn")
    course = new_course.create(scratch / "course")
    others = {
        "a bare sandboxed process": floor(course, scratch / "floor"),
        "stock nbgrader, loading as the source lesson": stock(
            course, scratch / "a", AS_THE_SOURCE_LESSON
        ),
        "stock nbgrader, cached matrices": stock(course, scratch / "b", FROM_THE_CACHE),
    }
    for size in sizes:
        used = ours(scratch / f"class-{size}", size)
        each = used.seconds / size
        print(
            f"{size} submissions: {used.seconds:.0f} s, {each:.3f} s each; peak memory "
            f"{used.own_mb:.0f} MB, or {used.all_mb:.0f} MB with the students' processes"
        )
        for name, seconds in others.items():
            print(f"  {seconds / each:5.1f} times the rate of {name} ({seconds:.2f} s)", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve(), [*map(int, sys.argv[1:])] or [100])
