"""A scratch course with a synthetic class, graded from start to report."""

import json
import os
import shutil
from pathlib import Path

from ... import files
from ...corpus import sources
from ..authoring import new_course
from ..reports import terminal
from . import grade
from .samples import ASSIGNMENT, SLIPS, solved

MARKER = ".made-by-the-demo"


def run(folder: Path) -> None:
    os.environ["BAYES_COURSE_CORPUS"] = sources.choose().name  # the demo may fall back
    if (folder / MARKER).exists():
        shutil.rmtree(folder)
    print(f"Making a scratch course in {folder} ...", flush=True)
    course = new_course.create(folder)
    files.write(folder / MARKER, "`bayes-course demo` replaces this folder each time it runs.\n")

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
    terminal.summarise(grade.grade(course, ASSIGNMENT, folder / "sample-class"))
    print("Open the report in a browser. It links to each student's feedback.")
