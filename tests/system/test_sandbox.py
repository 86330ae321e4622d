"""What a student's code can reach, with the sandbox and without it."""

import os
import socket
import sysconfig
from pathlib import Path

import psutil
import pytest
from courses import (
    AUTOMATIC,
    PART,
    SCRIPTS,
    feedback,
    grade,
    graded,
    grader_of,
    grades,
    hand_in,
    make_course,
    needs_sandbox,
    scores,
    solved,
)
from helpers import ROOT

from autograder.instructor.datasets import Dataset
from autograder.instructor.errors import CourseError
from autograder.instructor.isolation import sandbox
from autograder.instructor.limits import Limits
from autograder.instructor.package import INSTRUCTOR


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")


def snooping(course, port):
    """A right notebook, whose posteriors go wrong if it can reach what it should not."""
    paths = [course / "source", course / "solutions", course / "ledger.db"]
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
        .adding(spy, after="setup")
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


def test_without_a_sandbox_grading_works_and_says_so(course, tmp_path):
    hand_in(course, "a-kills-its-grader", solved().adding("import os\nos.kill(os.getppid(), 9)"))
    hand_in(course, "daemon", solved().adding("import os\nos.system('setsid sleep 876 &')"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        hand_in(course, "spy", snooping(course, server.getsockname()[1]))
        output = grade(course, PATH=str(tmp_path))
    assert scores(course) == {"a-kills-its-grader": "", "daemon": "34", "spy": "31"}
    assert "AssertionError</code>: 8" in feedback(course, "spy")  # the spy does see, if it can
    report = (course / "results" / PART / "report.html").read_text()
    assert output.index("about to run") < output.index("spy") and "require_sandbox" in output
    assert "apt install bubblewrap" in output
    for place in (output, report, grades(course)["spy"]["sandbox"]):
        assert "WITHOUT a sandbox (bubblewrap is not installed)" in place
    assert ["sleep", "876"] not in [p.info["cmdline"] for p in psutil.process_iter(["cmdline"])]


def test_a_course_can_refuse_to_grade_without_a_sandbox(tmp_path, monkeypatch):
    course = make_course(tmp_path / "course", "c.Limits.require_sandbox = True\n")
    hand_in(course, "a", solved())
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho Permission denied >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    (tmp_path / "restricted").write_text("1\n")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{SCRIPTS}")
    monkeypatch.setattr(sandbox, "APPARMOR", tmp_path / "restricted")
    with pytest.raises(
        CourseError, match="cannot start: Permission denied.*AppArmor.*Nothing was graded"
    ):
        graded(course)
    assert not (course / "results").exists()

    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.Limits.require_sandbox = False\n")
    graded(course)
    assert scores(course) == {"a": "34"} and "cannot start" in grades(course)["a"]["sandbox"]


@needs_sandbox
def test_grading_does_not_start_if_the_sandbox_would_show_the_masters(course, monkeypatch):
    monkeypatch.setattr(sandbox, "_installed_masters", set)
    with pytest.raises(CourseError, match="would show students .*packaged/source"):
        grader_of(course)


@needs_sandbox
def test_a_hidden_folder_inside_another_leaves_no_name_behind():
    """As when `grade_notebook` is given a master in the checkout."""
    assert not sandbox.Sandbox.best(ROOT / "source" / PART, Dataset(), Limits()).unavailable
