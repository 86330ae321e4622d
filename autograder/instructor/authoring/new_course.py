"""Making a course folder from the installed package."""

import shutil
from pathlib import Path

from ..course import CONFIG, Course
from ..errors import CourseError
from ..package import TEMPLATE
from . import update


def create(folder: Path) -> Course:
    if folder.exists() and any(path.name not in (".venv", ".git") for path in folder.iterdir()):
        is_course = (folder / CONFIG).exists()
        raise CourseError(
            f"{folder} is not empty. Name a new folder, so that nothing is overwritten."
            + " To bring this course up to date, run `bayes-course update` in it." * is_course
        )
    folder.mkdir(parents=True, exist_ok=True)
    for name in (CONFIG, ".gitignore", "LICENSE.md"):
        shutil.copyfile(TEMPLATE / name, folder / name)
    course = Course.at(folder)
    update.update(course, installed={})
    return course
