"""A zip for students on laptops: the notebook, their half of the package, and instructions."""

import io
import re
import shutil
import zipfile
from pathlib import Path

from ... import files
from ...corpus import archive, prepare, sources
from ..course import Course
from ..errors import CourseError
from ..ledger import opening
from ..master import Master
from ..own_problems import course_value
from ..package import PACKAGE, TEMPLATE, student_requirements
from .stand_ins import CannotRecord
from .student_package import with_answers, without_answers
from .vetting import vet

INSTRUCTIONS = """\
{title}

You need Python 3.11 or newer. Unzip all of this folder, and open a terminal in it.

macOS and Linux:
    python3 -m venv .venv
    .venv/bin/python -m pip install -r requirements.txt
    .venv/bin/jupyter lab {notebook}

Windows:
    py -m venv .venv
    .venv\\Scripts\\python -m pip install -r requirements.txt
    .venv\\Scripts\\jupyter lab {notebook}

Keep the notebook in this folder: autograder, beside it, holds the checks and hints.
When you are done, save, and choose Kernel > Restart Kernel and Run All Cells. The last cell
lists what is left. Hand in {notebook} alone.

On Google Colab, install nothing. Open {notebook} with File > Upload notebook, upload
{part}.zip under the folder icon on the left, and run the cells from the top.
"""


def write(course: Course, assignment: str, with_corpus: bool) -> list[str]:
    """Write the zip, if the master passes its vetting. Returns what to tell the instructor."""
    master = vet(course, assignment)
    if course.is_lesson(assignment) or re.search(r"\bautograder\.\w", master.code()):
        packed = contents(course, master, course.releases(assignment))
    else:
        packed = {f"{name}.ipynb": text for name, text in course.releases(assignment).items()}
        packed |= master.materials.contents()
    with opening.opened(course) as opened:
        opened.note_edition(assignment, "handout", is_given_out=True)
    said = [f"Kept back: {name} ({why})" for name, why in master.materials.kept_back.items()]
    if course.exchange.is_dir():
        said.append(f"For the exchange, it is also in {_unpack(packed, course, assignment)}")
    if with_corpus and (source := sources.real().archive):
        prepare()  # refuses a damaged archive
        packed[archive.NAME] = source.read_bytes()
    files.write(path := course.root / "handouts" / f"{assignment}.zip", zipped(assignment, packed))
    listed = dict.fromkeys(re.sub(rf"^({PACKAGE.name}/).*", r"\1", name) for name in packed)
    proof = "" if master.students_files else "The solution earns all its points. "
    holds = f"{proof}The handout holds: {', '.join(listed)}"
    return [holds, *said, f"It will be graded {master.method.in_words}.", f"Hand out {path}"]


def contents(
    course: Course, master: Master, notebooks: dict[str, str], for_self_study: bool = False
) -> dict[str, str | bytes]:
    notebook, own = f"{master.notebook}.ipynb", master.materials.contents(for_self_study)
    ours: dict[str, str | bytes] = {
        **{f"{name}.ipynb": text for name, text in notebooks.items()},
        "README.txt": INSTRUCTIONS.format(
            title=master.title, notebook=notebook, part=master.assignment
        ),
        "requirements.txt": student_requirements().encode() + own.pop("requirements.txt", b""),
        "LICENSE.md": (TEMPLATE / "LICENSE.md").read_bytes(),
    }
    if clash := [name for name in own if name.split("/")[0] in (*ours, PACKAGE.name)]:
        raise CourseError(f"A handout has a {clash[0]} of its own. Rename the one in source/.")
    if not for_self_study:
        try:
            return ours | own | without_answers(master, course_value(course.config))
        except CannotRecord as cause:
            course.warn(f"{master.assignment} goes out WITH its reference answers: {cause}.")
    return ours | own | with_answers(master)


def _unpack(packed: dict[str, str | bytes], course: Course, assignment: str) -> Path:
    """On a hub, students then need no installed package, which would hold the answers."""
    shutil.rmtree((folder := course.folder("release", assignment)) / PACKAGE.name, True)
    ours = {"README.txt", "requirements.txt"} if course.is_lesson(assignment) else set()
    for name in packed.keys() - ours:
        files.write(folder / name, packed[name])
    return folder


def zipped(folder: str, packed: dict[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as handout:
        for name, content in packed.items():
            handout.writestr(f"{folder}/{name}", content)
    return buffer.getvalue()
