"""From a student's work to verdicts and credit, with no nbgrader and no database."""

import json
import shutil
import tempfile
from pathlib import Path

from ...corpus import sources
from ..isolation.sandbox import Sandbox
from ..limits import Limits
from ..master import Master
from .grader import Grader
from .records import Record


def grade_notebook(
    notebook: Path, source: Path, release: Path, seed: int = 0, limits: Limits | None = None
) -> tuple[float | None, Record]:
    """The automatic points, or None if the notebook is flagged, and the verdicts behind them."""
    master = Master.of(source, json.loads(source.read_bytes()), release.read_text("utf-8"))
    corpus = sources.choose(fall_back=False)
    grader = Grader(master, Sandbox.best(source.parent, corpus, limits or Limits()), seed)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(notebook, folder)
        record = grader.grade(grader.read(Path(folder)))
    return None if record.flag else sum(record.credit(c) or 0 for c in master.graded), record
