"""Grading over time, with an instructor's changes, and with or without the sandbox."""

import html
import itertools
import os
import socket
import subprocess
import sysconfig
import textwrap
import time
from pathlib import Path

import psutil
import pytest
from courses import (
    AUTOMATIC,
    NOTEBOOK,
    PART,
    SCRIPTS,
    checkout,
    edit_master,
    feedback,
    grade,
    graded,
    grades,
    hand_in,
    make_course,
    mark,
    needs_sandbox,
    read_csv,
    run,
    scores,
    solved,
    untouched,
)
from helpers import ROOT

from autograder.instructor.course import Course
from autograder.instructor.errors import CourseError
from autograder.instructor.isolation import sandbox
from autograder.instructor.isolation.process import Process
from autograder.instructor.master import given
from autograder.instructor.package import INSTRUCTOR


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")


def with_hidden(master, cell, lines):
    end = "### END HIDDEN TESTS"
    return master.changed(cell, source=master.source(cell).replace(end, f"{lines}\n{end}"))


@pytest.mark.parametrize("part", checkout().assignments())
def test_each_part_grades_to_full_automatic_points_and_to_zero(tmp_path, part):
    course = make_course(tmp_path, parts=checkout().assignments())
    hand_in(course, "right", solved(part=part, written=True), part)
    hand_in(course, "pasted", solved(part=part).bare(), part)
    hand_in(course, "untouched", untouched(part), part)
    moved = untouched(part)
    for cell in reversed(checkout().master(part).having("answer")):
        own = solved(part=part).source(cell.id).removeprefix(given(cell))
        moved = moved.adding(own, after="setup")
    hand_in(course, "moved", moved, part)
    graded(course, part=part)
    automatic = sum(cell.points for cell in checkout().master(part).having("test"))
    found = {
        name: (float(row["score"]), row["status"]) for name, row in grades(course, part).items()
    }
    assert found == {
        "right": (automatic, "needs marking"),
        "pasted": (automatic, "graded"),
        "moved": (automatic, "graded"),
        "untouched": (0, "not attempted"),
    }


def test_a_regrade_does_what_changed_and_keeps_marks(course, monkeypatch):
    hand_in(course, "a", solved(written=True))
    hand_in(course, "b", solved("no-prior"))
    assert graded(course).regraded == 2
    mark(course, "a", "why_smooth", 2.5, "Say <why> zeros remain.")
    mark(course, "a", "naive_assumptions", 3)
    assert graded(course).regraded == 0
    assert (scores(course)["a"], grades(course)["a"]["status"]) == ("39.5", "graded")
    assert "Say &lt;why&gt; zeros remain." in feedback(course, "a")

    hand_in(course, "b", solved())
    assert graded(course).regraded == 1
    edit_master(course, lambda master: with_hidden(master, "test_posteriors", "assert True"))
    assert graded(course).regraded == 2
    if os.environ["BAYES_COURSE_CORPUS"] == "newsgroups":
        monkeypatch.setenv("BAYES_COURSE_CORPUS", "practice")
        assert graded(course).regraded == 2
    assert scores(course) == {"a": "39.5", "b": "34"}
    with Course.at(course).gradebook() as book:
        assert not book.find_submission(PART, "a").needs_manual_grade

    hand_in(course, "a", solved(written=True).changed("why_smooth", source="No idea."))
    for _ in range(2):
        graded(course)
        assert (scores(course)["a"], grades(course)["a"]["status"]) == ("39.5", "needs marking")
    mark(course, "a", "why_smooth", 0)
    graded(course)
    assert (scores(course)["a"], grades(course)["a"]["status"]) == ("37", "graded")


PLAIN_ASSERTS = """
assert np.allclose(np.exp(log_priors(toy_y)), [0.75, 0.25]), "Try the toy corpus."
assert all(len(log_priors(np.arange(k))) == k for k in (30, 31))
model = NaiveBayesMultinomial()
assert isinstance(model, NaiveBayesMultinomial) and model.learn(toy_X, toy_y) is model
labels = np.array([33, 22, 11])
log_priors(labels)
assert labels.tolist() == [33, 22, 11]
try:
    log_priors()
    raise AssertionError
except TypeError:
    pass
"""


def test_an_instructors_plain_assert_is_graded_rightly(course):
    hand_in(course, "right", solved())
    hand_in(course, "toy", solved().beginning("log_priors", "if 'china' in y: return [0, 0]"))
    hand_in(course, "many", solved().beginning("log_priors", "if len(y) == 31: return [0]"))
    hand_in(course, "sorts", solved().beginning("log_priors", "if y[0] == 33: y.sort()"))
    edit_master(course, lambda master: with_hidden(master, "test_log_priors", PLAIN_ASSERTS))
    graded(course)
    assert scores(course) == {"right": "34", "toy": "32", "many": "32", "sorts": "32"}
    page = html.unescape(feedback(course, "toy"))
    assert "Try the toy corpus." in page and "0.75" not in page and "allclose" not in page


def test_a_graded_cell_can_be_added_and_removed_after_grading(course):
    hand_in(course, "a", solved(written=True))
    graded(course)
    mark(course, "a", "why_smooth", 3)
    marks = {"grade_id": "extra", "grade": True, "solution": False, "locked": True, "points": 2}
    cell = solved().cell("test_by_hand") | {
        "source": "np.testing.assert_allclose(posteriors(np.zeros((1, 2))), [[0.5, 0.5]])",
        "metadata": {"nbgrader": marks | {"schema_version": 3}},
    }
    original = (course / "source" / PART / NOTEBOOK).read_bytes()
    edit_master(course, lambda master: master.adding(cell, after="test_posteriors"))
    run(course, "nbgrader", "generate_assignment", PART)
    graded(course)
    assert (scores(course)["a"], grades(course)["a"]["max_score"]) == ("39", "42")
    (course / "source" / PART / NOTEBOOK).write_bytes(original)
    graded(course)
    assert (scores(course)["a"], grades(course)["a"]["max_score"]) == ("37", "40")
    edit_master(course, lambda master: master.without("why_smooth"))
    with pytest.raises(CourseError, match="a has a mark"):
        graded(course)


@pytest.mark.parametrize(
    ("source", "cause"),
    [("posteriors", "no check and no assert"), ("assert postriors", "postriors")],
)
def test_a_broken_test_stops_the_run_and_zeroes_nobody(course, source, cause):
    hand_in(course, "a", solved())
    edit_master(course, lambda master: master.changed("test_posteriors", source=source))
    with pytest.raises(CourseError, match=f"(?s)own solution fails test_posteriors.*{cause}"):
        graded(course)
    assert not (course / "results").exists()


def test_a_killed_run_resumes_and_leaves_nothing_running(course):
    slips = ["no-prior", "underflows", "adds-classes", "returns-index"] * 2
    for number, slip in enumerate(slips):
        hand_in(course, f"s{number}", solved(slip))
    running = subprocess.Popen([SCRIPTS / "bayes-course", "grade", PART, "-j", "2"], cwd=course)
    while not list(course.glob("results/*/records/*.json")):
        assert running.poll() is None
        time.sleep(0.05)
    with pytest.raises(CourseError, match="Another bayes-course run"):
        graded(course)
    family = psutil.Process(running.pid).children(recursive=True)
    running.kill()
    running.wait()
    _, alive = psutil.wait_procs(family, timeout=10)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    assert 0 < graded(course).regraded < len(slips)
    assert list(scores(course).values()) == ["25", "28", "24", "31"] * 2


def test_too_long_in_all_is_flagged_for_that_student_alone(tmp_path):
    course = make_course(tmp_path, "c.Limits.total_seconds = 6\n")
    hand_in(course, "a", solved().adding("import time\n" + "time.sleep(2)\n" * 5))
    hand_in(course, "b", solved())
    graded(course)
    assert (
        scores(course) == {"a": "", "b": "34"} and "total_seconds" in grades(course)["a"]["notes"]
    )


def test_late_penalties_are_nbgraders(tmp_path):
    course = make_course(tmp_path, "c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    for student, day in (("early", 1), ("late", 3)):
        hand_in(
            course,
            student,
            {NOTEBOOK: solved(), "timestamp.txt": b"2030-01-0%d 12:00:00 UTC" % day},
        )
    with Course.at(course).gradebook() as book:
        book.add_assignment(PART, duedate="2030-01-02 12:00:00 UTC")
    graded(course)
    assert scores(course) == {"early": "34", "late": "0"} and grades(course)["late"]["late"]
    with Course.at(course).gradebook() as book:
        book.grant_extension(PART, "late", days=2)
    graded(course)
    assert scores(course)["late"] == "34"


def test_a_flagged_submission_can_be_marked_by_hand(course):
    hand_in(course, "paper", {"scan.pdf": b"%PDF"})
    graded(course)
    for cell in checkout().master(PART).graded:
        mark(course, "paper", cell.name, 1)
    graded(course)
    assert (scores(course)["paper"], grades(course)["paper"]["status"]) == ("13", "graded")


def snooping(course, port):
    """A right notebook, whose posteriors go wrong if it can reach what it should not."""
    paths = [course / "source", course / "solutions", course / "gradebook.db"]
    paths += [course / ".course-secret", course / "submitted", ROOT / "source"]
    paths += [INSTRUCTOR / "commands" / "samples.py"]
    spy = f"""
import os, socket
reached = [path for path in {[*map(str, paths)]} if os.path.exists(path)]
reached += [name for name in os.environ if name == "INSTRUCTORS_TOKEN"]
reached += ["network"] * (socket.socket().connect_ex(("127.0.0.1", {port})) == 0)
open("scratch.txt", "w").close()
open({str(course / "planted")!r}, "w").close()
"""
    return (
        solved()
        .adding(spy)
        .beginning("posteriors", "assert os.listdir() and not reached, len(reached)")
    )


@needs_sandbox
def test_the_sandbox_hides_the_course_and_the_network(course):
    with socket.create_server(("127.0.0.1", 0)) as server:
        hand_in(course, "spy", snooping(course, server.getsockname()[1]))
        output = grade(course, "--jobs", 1, INSTRUCTORS_TOKEN="secret")
    assert scores(course) == {"spy": str(AUTOMATIC)} and not (course / "planted").exists()
    assert "WITHOUT" not in output and grades(course)["spy"]["sandbox"] == "bubblewrap"


@needs_sandbox
def test_the_sandbox_hides_the_masters_that_an_editable_install_copies(course):
    copies = [*map(str, Path(sysconfig.get_path("purelib")).glob("autograder/**/*.ipynb"))]
    look = f"import os; assert not any(map(os.path.exists, {copies!r}))"
    hand_in(course, "spy", solved().beginning("posteriors", look))
    graded(course)
    assert copies and scores(course) == {"spy": str(AUTOMATIC)}


@pytest.mark.parametrize("cause", ["is not installed", "cannot start: no namespaces"])
def test_without_a_sandbox_grading_works_and_says_so(course, tmp_path, cause):
    if "start" in cause:
        (tmp_path / "bwrap").write_text("#!/bin/sh\necho no namespaces >&2; exit 1")
        (tmp_path / "bwrap").chmod(0o755)
    hand_in(course, "a-kills-its-grader", solved().adding("import os\nos.kill(os.getppid(), 9)"))
    hand_in(course, "daemon", solved().adding("import os\nos.system('setsid sleep 876 &')"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        hand_in(course, "spy", snooping(course, server.getsockname()[1]))
        output = grade(course, PATH=str(tmp_path))
    assert scores(course) == {"a-kills-its-grader": "", "daemon": "34", "spy": "31"}
    assert "AssertionError</code>: 8" in feedback(course, "spy")  # the spy does see, if it can
    report = (course / "results" / PART / "report.html").read_text()
    assert output.index("about to run") < output.index("spy") and "require_sandbox" in output
    assert ("apt install bubblewrap" in output) == ("installed" in cause)
    for place in (output, report, grades(course)["spy"]["sandbox"]):
        assert f"WITHOUT a sandbox (bubblewrap {cause})" in place
    assert ["sleep", "876"] not in [p.info["cmdline"] for p in psutil.process_iter(["cmdline"])]


def test_a_course_can_refuse_to_grade_without_a_sandbox(tmp_path, monkeypatch):
    course = make_course(tmp_path / "course", "c.Limits.require_sandbox = True\n")
    hand_in(course, "a", solved())
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho Permission denied >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    (tmp_path / "restricted").write_text("1\n")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sandbox, "APPARMOR", tmp_path / "restricted")
    with pytest.raises(CourseError, match="Permission denied.*AppArmor.*Nothing was graded"):
        graded(course)
    assert not (course / "results").exists()


@needs_sandbox
def test_grading_does_not_start_if_the_sandbox_would_show_the_masters(course, monkeypatch):
    monkeypatch.setattr(sandbox, "_installed_masters", set)
    with pytest.raises(CourseError, match="would show students .*packaged/source"):
        Course.at(course).grader(PART)


@needs_sandbox
def test_neither_a_pause_nor_load_costs_a_point(tmp_path):
    course = make_course(tmp_path, "c.Limits.seconds = 1\nc.Limits.total_seconds = 7\n")
    work = "import os, time\nif not os.path.exists('seen'):\n    open('seen', 'w').close()\n"
    work += "    end = time.process_time() + 0.5\n    while time.process_time() < end: pass"
    busy = solved().adding(f"def work():\n{textwrap.indent(work, '    ')}", after="setup")
    hand_in(course, "a", busy.beginning("log_priors", "work()"))
    (scratch := tmp_path / "scratch").mkdir()
    command = [SCRIPTS / "bayes-course", "grade", PART, "-j", "1"]
    with psutil.Popen(command, cwd=course, env=os.environ | {"TMPDIR": str(scratch)}) as running:
        while not list(scratch.glob("*/seen")):
            assert running.poll() is None
            time.sleep(0.01)
        students = running.children(recursive=True)
        # First the student's process gets no processor; then the grader stops too, as by Ctrl-Z.
        for paused in (students, [running]):
            for process in paused:
                process.suspend()
            time.sleep(4)
        for process in (running, *students):
            process.resume()
    assert (scores(course)["a"], grades(course)["a"]["notes"]) == ("34", "")


def test_a_process_killed_from_outside_costs_no_point(course, monkeypatch):
    hand_in(course, "a", solved())
    grader, ask, calls = Course.at(course).grader(PART), Process.ask, itertools.count()
    grader.prove()

    def killing(process, action, *args):
        if action == "call" and next(calls) == 20:
            process.child.kill()
            process.child.wait()
        return ask(process, action, *args)

    monkeypatch.setattr(Process, "ask", killing)
    record = grader.grade(grader.read(course / "submitted" / "a" / PART))
    assert {v.status for v in record.verdicts.values()} == {"right"} and "crashed" in record.doubts[
        0
    ]


def test_any_path_and_any_name_work_whatever_the_terminal(tmp_path):
    course = make_course(tmp_path / "why? 100%20 #1" / "course")
    hand_in(course, "学生", solved(written=True))
    assert r"\u5b66" in run(
        course, SCRIPTS / "bayes-course", "grade", PART, "-j", 1, PYTHONIOENCODING="cp1252"
    )
    mark(course, "学生", "why_smooth", 3)
    run(course, "nbgrader", "export")
    assert read_csv(course / "grades.csv", "student_id")["学生"]["score"] == "37.0"
    assert [path.relative_to(course) for path in tmp_path.rglob("*.db")] == [Path("gradebook.db")]
    assert len(list(tmp_path.iterdir())) == 1

    config = course / "nbgrader_config.py"
    config.write_text(config.read_text().replace('"?" in root or "%" in root', "False"))
    with pytest.raises(CourseError, match="reads this course's path as a URL"):
        graded(course)


def test_a_users_slip_gets_a_message_without_a_traceback(course, tmp_path):
    outputs = {
        "is not a course": grade(tmp_path, code=1),
        "This course has: 01_multinomial": run(course, "bayes-course", "grade", "part1", code=1),
        "nothing to grade": grade(course, code=1),
        "is not empty": run(tmp_path, "bayes-course", "init", course, code=1),
        "no limit c.Limits.secs": grade(make_course(tmp_path / "b", "c.Limits.secs = 1"), code=1),
    }
    for cause, output in outputs.items():
        assert cause in output and "Traceback" not in output
