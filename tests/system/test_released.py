"""What version 1.0 offered and stored. It made, graded and marked the course in released/."""

import importlib
import json
import shutil
from dataclasses import asdict

import nbformat
import pytest
from courses import (
    NOTEBOOK,
    PART,
    Notebook,
    checkout,
    graded,
    grades,
    hand_in,
    make_course,
    mark,
    read_csv,
    run,
    solved,
)
from helpers import ROOT

from autograder.instructor.commands import samples
from autograder.instructor.course import Course
from autograder.instructor.errors import CourseError
from autograder.instructor.grading.records import Record
from autograder.instructor.intake import read_submission
from autograder.instructor.isolation import program
from autograder.instructor.limits import Limits
from autograder.instructor.lms.receipts import Receipt

PARTS = ["01_multinomial", "02_bernoulli", "03_evaluation", "04_complement", "05_semi_supervised"]
NAMES = [part[3:] for part in PARTS]
PUBLIC = {
    "autograder.checks": "fresh inputs",
    "autograder.checks.check": "Check",
    "autograder.checks.part": "Part keep_score",
    "autograder.checks.inputs": "counts labels skewed_sizes labelled_counts",
    "autograder.mistakes": "Mistake Catalogue Case",
    "autograder.mistakes.common": "LABELS_AS_INDICES with_labels_from_zero",
    "autograder.plots": "figure BLUE",
    "autograder.corpus": "Corpus CorpusError Posts load_corpus load_posts prepare",
    "autograder.corpus.folders": "read_folders read_sample FolderError",
    "autograder.instructor.cli": "app",
    "autograder.instructor.plugin": "RegisterCells SubmissionReader RebuildAgainstMaster "
    "GradeInIsolation FeedbackPage",
    **{f"autograder.checks.{name}": "part hint passed progress" for name in NAMES},
    **{f"autograder.mistakes.{name}": "catalogue" for name in NAMES},
}


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setenv("BAYES_COURSE_CORPUS", "practice")
    shutil.unpack_archive(ROOT / "tests" / "released" / "course-1.tar.xz", tmp_path)
    return tmp_path


def table(course, part):
    """Every column but those that hold our own sentences."""
    return {
        student: {name: row[name] for name in row if name not in ("notes", "sandbox")}
        for student, row in grades(course, part).items()
    }


def assert_same(course, part, before):
    after = table(course, part)
    assert after.keys() == before.keys()
    for student, row in before.items():
        assert {name: after[student][name] for name in row} == row


@pytest.mark.parametrize("module", PUBLIC)
def test_a_public_name_is_at_its_path(module):
    found = importlib.import_module(module)
    assert [name for name in PUBLIC[module].split() if not hasattr(found, name)] == []


def test_every_record_and_receipt_opens_whole(course):
    records, receipts = [*course.glob("results/*/records/*")], [*course.rglob(".receipt.json")]
    assert (len(records), len(receipts)) == (15, 16)

    def holds(loaded, stored):
        if isinstance(stored, dict):
            return all(holds(loaded[key], stored[key]) for key in stored if key != "format")
        if isinstance(stored, list):
            return len(loaded) == len(stored) and all(map(holds, loaded, stored))
        return loaded == stored

    for path in records:
        assert holds(asdict(Record.load(path)), json.loads(path.read_bytes())), path
    for path in receipts:
        assert holds(asdict(Receipt.load(path.parent)), json.loads(path.read_bytes())), path


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:40], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: '{"format": 1}', "is damaged"),
        (lambda text: text.replace('"format": 1', '"format": 1, "colour": 1'), "is damaged"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "a newer bayes-course"),
    ],
)
def test_a_stored_file_that_cannot_be_read_is_an_error(course, damage, cause):
    record = Course.at(course).record_path(PART, "marked-101")
    receipt = course / "submitted" / "marked-101" / PART / ".receipt.json"
    for path in (record, receipt):
        path.write_text(damage(path.read_text()))
    with pytest.raises(CourseError, match=f"marked-101.json .*{cause}"):
        Record.load(record)
    with pytest.raises(CourseError, match=f"receipt.json .*{cause}"):
        Receipt.load(receipt.parent)


def test_a_receipt_without_a_later_field_keeps_its_owner(course):
    path = course / "submitted" / "marked-101" / PART / ".receipt.json"
    stored = json.loads(path.read_bytes())
    del stored["notes"]
    path.write_text(json.dumps(stored))
    assert Receipt.load(path.parent).person == ("canvas", "101", "marked")


def test_the_export_is_the_same_before_any_regrade(course):
    sheet = course / "results" / PART / "canvas.csv"
    before = read_csv(sheet, "ID")
    sheet.unlink()
    run(course, "bayes-course", "export", PART, "--canvas", "sheet.csv")
    assert read_csv(sheet, "ID") == before and before["101"]["Multinomial (8)"] == "98.75"


@pytest.mark.parametrize("part", PARTS)
def test_a_regrade_moves_no_grade(course, part):
    before = table(course, part)
    run(course, "bayes-course", "grade", part, "--force", "--jobs", 1)
    assert_same(course, part, before)
    page = course / "feedback" / "marked-101" / PART / "multinomial.html"
    assert "Say why zeros remain." in page.read_text(encoding="utf-8")


def test_marks_in_doubt_and_marks_that_stand_stay_so(course, without_running_code):
    mark(course, "resubmitted-104", "naive_assumptions", 3)  # Resolve, before any newer command
    hand_in(course, "marked-101", {NOTEBOOK: solved().changed("why_smooth", source="No idea.")})
    graded(course)
    statuses = [grades(course)[name]["status"] for name in ("resubmitted-104", "marked-101")]
    assert statuses == ["graded", "needs marking"]


@pytest.mark.parametrize("part", PARTS)
def test_an_old_notebook_is_graded_alike_in_a_new_course(course, tmp_path_factory, part):
    new = make_course(tmp_path_factory.mktemp("new"), parts=[part])
    hand_in(new, "old", Notebook(samples.solved(Course.at(course), part, written=False)), part)
    graded(new, part=part)
    row, points = (
        grades(new, part)["old"],
        sum(t.points for t in checkout().master(part).having("test")),
    )
    assert (float(row["score"]), row["status"]) == (points, "graded")


@pytest.mark.parametrize("part", PARTS)
def test_a_new_course_takes_nothing_that_an_old_notebook_gave_for_the_students(course, part):
    master = checkout().master(part)
    work = read_submission(course / "release" / part, master, [], Limits())
    assert not work.doubts and {(c.kind, *c.answers) for c in work.cells} == {("code",)}
    assert [step.role for step in program.as_in_jupyter(master, work)].count("") == 1  # its set-up


def test_the_old_config_still_drives_plain_nbgrader(course):
    release = course / "release" / PART / "multinomial.ipynb"
    before = release.read_bytes()
    run(course, "nbgrader", "generate_assignment", PART)
    assert release.read_bytes() == before
    run(course, "nbgrader", "autograde", PART, "--student", "overridden-102")
    run(course, "nbgrader", "generate_feedback", PART, "--student", "overridden-102")
    page = course / "feedback" / "overridden-102" / PART / "multinomial.html"
    assert "<b>26.5</b> of 40" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize("part", PARTS)
def test_a_solved_self_study_notebook_runs_and_keeps_its_score(course, part, execute):
    master = Course.at(course).master(part)
    folder = course / "notebooks" / part
    notebook = nbformat.read(folder / f"{master.notebook}.ipynb", as_version=4)
    answers = {cell.id: cell.source for cell in master.having("answer", "written")}
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    nbformat.write(notebook, folder / f"{master.notebook}.ipynb")
    execute(notebook, folder)
    shown = [o.data for cell in notebook.cells for o in cell.get("outputs", []) if "data" in o]
    verdicts = [data for data in shown if data["text/plain"][0] in "✓✗○"]
    assert [data["text/plain"][0] for data in verdicts] == ["✓"] * len(master.having("test"))
    points = sum(cell.points for cell in master.having("test"))
    assert f"Score so far: {points:g} of {points:g}" in verdicts[-1]["text/html"]
    assert shown[-1]["text/plain"].startswith("Nothing left to do.")
