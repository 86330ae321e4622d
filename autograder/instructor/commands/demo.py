"""A scratch course with a synthetic class, graded from start to report."""

import json
import os
from pathlib import Path

from ... import files
from ...corpus import sources
from ..authoring import new_course
from ..course import Course
from ..reports import terminal
from . import grade
from .samples import ASSIGNMENT, SLIPS, solved

MARKER = ".made-by-the-demo"


def run(folder: Path) -> None:
    os.environ["BAYES_COURSE_CORPUS"] = sources.choose().name  # the demo may fall back
    if (folder / MARKER).exists():
        print(f"Grading {folder} again, with your marks. For a new demo, delete it.\n", flush=True)
    else:
        _make(folder)
    samples = folder / "sample-class"
    report = grade.grade(Course.at(folder), ASSIGNMENT, samples if samples.exists() else None)
    terminal.summarise(report)
    print("Open the report in a browser. To mark the written answers, start JupyterLab:")
    print(f"    {report.command('jupyter-lab')}")


def _make(folder: Path) -> None:
    print(f"Making a scratch course in {folder} ...", flush=True)
    course = new_course.create(folder)

    def submission(*slips: str, written: bool = False) -> str:
        return json.dumps(solved(course, ASSIGNMENT, [SLIPS[name] for name in slips], written))

    handed_in = {
        "right": submission(written=True),
        **{name: submission(name) for name in SLIPS},
        "two-mistakes": submission("no-prior", "returns-index", written=True),
        "untouched": course.release(ASSIGNMENT),
        "cut-short": submission()[:5000],
    }
    for student, notebook in handed_in.items():
        files.write(folder / "sample-class" / student / "multinomial.ipynb", notebook)
    print(f"Grading {len(handed_in)} synthetic students ...\n", flush=True)
    files.write(
        folder / MARKER, "`bayes-course demo` grades this folder again each time it runs.\n"
    )
