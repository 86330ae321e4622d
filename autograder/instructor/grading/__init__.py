"""From a student's work to verdicts and credit, with no database."""

import shutil
import tempfile
from pathlib import Path

from ..datasets import dataset_of
from ..isolation.sandbox import Sandbox
from ..limits import Limits
from ..master import Master, Method
from .grader import Grader
from .records import Record


def grade_notebook(
    notebook: Path, source: Path, release: Path, seed: int = 0, limits: Limits | None = None
) -> tuple[float | None, Record]:
    """Grade a notebook of a lesson with its checks.

    Returns the automatic points, or None if they are in doubt, and the verdicts behind them.
    """
    from ..source_notebooks import read  # this needs nbgrader, which Gradescope may not have

    master = Master.of(source.parent, {source.stem: read(source)}, {source.stem: read(release)})
    master.method = Method.CHECKS
    sandbox = Sandbox.best(source.parent, dataset_of(master), limits or Limits())
    grader = Grader(master, sandbox, seed)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(notebook, folder)
        record = grader.grade(grader.read(Path(folder)))
    if record.flag or record.queries:
        return None, record
    return sum(record.credit(cell) or 0 for cell in master.graded), record
