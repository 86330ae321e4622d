"""`bayes-course update`, with a newer package simulated by a copy of this one's course."""

import shutil

import pytest
from courses import NOTEBOOK, PART, edit_master, hand_in, make_course, solved
from helpers import ROOT

from autograder.instructor.authoring import new_course, update
from autograder.instructor.course import Course
from autograder.instructor.errors import CourseError

SECOND = "02_bernoulli"


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = make_course(tmp_path / "package", parts=[PART])
    monkeypatch.setattr(update, "TEMPLATE", folder)
    return folder


@pytest.fixture
def course(package, tmp_path):
    """Made from the package, which then gets a new version of its one part."""
    folder = new_course.create(tmp_path / "course").root
    assert updated(folder) == "The course is up to date."
    edit_master(package, lambda master: master.changed("data-size", source="newer = 1"))
    return folder


def updated(folder):
    return "\n".join(update.update(Course.at(folder)))


def is_newer(folder):
    return b"newer = 1" in (folder / NOTEBOOK).read_bytes()


def test_an_unedited_part_is_renewed_and_a_new_one_added(course, package):
    for name in ("source", "solutions"):
        shutil.copytree(ROOT / name / SECOND, package / name / SECOND)
    edit_master(course, lambda master: master.changed("setup", execution_count=7))  # only run
    (course / "source" / PART / "notes.txt").write_text("mine")
    assert updated(course) == f"Renewed {PART}.\nAdded {SECOND}."
    assert all(is_newer(course / name / PART) for name in ("source", "release", "notebooks"))
    assert (course / "source" / PART / "notes.txt").exists()
    assert (course / "release" / SECOND / "bernoulli.ipynb").exists()
    assert updated(course) == "The course is up to date."


USES = {
    "edited it": lambda course: edit_master(course, lambda master: master.without("data-size")),
    "removed it": lambda course: shutil.rmtree(course / "source" / PART),
    "handed out": lambda course: Course.at(course).kept("handed-out", PART).mkdir(parents=True),
    "or graded": lambda course: hand_in(course, "a", solved()),
}


@pytest.mark.parametrize("reason", USES)
def test_a_part_in_use_is_left_and_the_new_version_put_aside(course, reason):
    USES[reason](course)
    before = {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}
    said = updated(course)
    assert reason in said and f"updates/{PART}" in said and is_newer(course / "updates" / PART)
    assert {path: path.read_bytes() for path in before} == before
    shutil.copytree(course / "updates" / PART, course / "source" / PART, dirs_exist_ok=True)
    assert updated(course) == "The course is up to date." and is_newer(course / "release" / PART)


def test_a_course_of_the_first_release_is_updated(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "released" / "course-1.tar.xz", tmp_path)
    for used in [*tmp_path.glob(f"submitted/*/{SECOND}"), tmp_path / "results" / SECOND]:
        shutil.rmtree(used)
    said = updated(tmp_path)
    assert f"Renewed {SECOND}." in said and said.count("handed out or graded") == 4
    assert "updates/nbgrader_config.py" in said
    with pytest.raises(CourseError, match="run `bayes-course update`"):
        new_course.create(tmp_path)
