"""How course-1.tar.xz was made. It runs only in a checkout of 60d3172, with that one installed.

    python make_course_1.py course-1.tar.xz

The students are synthetic, and so is the corpus. Never make the archive with a later version.

Part 1 comes from Canvas, and each student's name says what they stand for. Parts 2 to 5 come from
Moodle, with one right and one wrong notebook each. Part 3 also has three plain folders with a
timestamp.txt, under a due date in the gradebook and nbgrader's penalty method `zero`:

    punctual    on time
    zeroed      a day late, so the whole score is taken off
    extended    a day late, but has an extension of two days in the gradebook
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from autograder.instructor import samples
from autograder.instructor.course import Course

os.environ["BAYES_COURSE_CORPUS"] = "practice"
FIRST = "01_multinomial"
SLIPS = {
    "02_bernoulli": ("2 * alpha", "alpha"),
    "03_evaluation": ("axis=0", "axis=1"),
    "04_complement": ("+ alpha", "+ 1"),
    "05_semi_supervised": ("(known, ", "(current, "),
}
SHEET = "Student,ID,Section,Multinomial (8)\nPoints Possible,,,100\n" + "".join(
    f"Student {number},{number},A,\n" for number in range(101, 108)
)
DATED, DUE = "03_evaluation", datetime(2024, 3, 15, 23, 59)
TIMESTAMPS = {
    "punctual": "2024-03-15 12:00:00 UTC",
    "zeroed": "2024-03-16 12:00:00 UTC",
    "extended": "2024-03-16 12:00:00 UTC",
}
target, root = Path(sys.argv[1]).absolute(), Path(tempfile.mkdtemp(), "course")


def command(*words):
    subprocess.run([Path(sys.executable).with_name("bayes-course"), *words], check=True)


def solved(*slips, part=FIRST, written=False):
    return json.dumps(samples.solved(course, part, slips, written))


def grade(part, files):
    with tempfile.TemporaryDirectory() as download:
        for name, text in files.items():
            Path(download, name).parent.mkdir(parents=True, exist_ok=True)
            Path(download, name).write_text(text, encoding="utf-8")
        command("grade", part, download)


def mark(student, cell, score, comment=None):
    with course.gradebook() as book:
        found = book.find_grade(cell, "multinomial", FIRST, student)
        found.manual_score, found.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, "multinomial", FIRST, student).manual_comment = comment
        book.db.commit()


command("init", root)
os.chdir(root)
course = Course.at(root)
written = solved(written=True)
download = {
    "marked_101_9001_multinomial.ipynb": written,
    "overridden_LATE_102_9002_multinomial.ipynb": solved(samples.SLIPS["no-prior"]),
    "unmarked_103_9003_multinomial.ipynb": written,
    "resubmitted_104_9004_multinomial.ipynb": written,
    "untouched_105_9005_multinomial.ipynb": course.release(FIRST),
    "damaged_106_9006_multinomial.ipynb": written[:5000],
    "élève_107_9007_mine.ipynb": solved(samples.SLIPS["adds-classes"]),
}
grade(FIRST, download)
for student in ("marked-101", "resubmitted-104"):
    mark(student, "why_smooth", 2.5, "Say why zeros remain.")
    mark(student, "naive_assumptions", 3)
mark("overridden-102", "test_log_scores", 1.5)
grade(FIRST, {"resubmitted_104_9008_multinomial.ipynb": written.replace("Los Angeles", "New York")})
Path("sheet.csv").write_text(SHEET)
command("export", FIRST, "--canvas", "sheet.csv")
for part, slip in SLIPS.items():
    work = {"Right_1": solved(part=part), "Wrong_2": solved(slip, part=part)}
    grade(part, {f"{who}_assignsubmission_file_a.ipynb": text for who, text in work.items()})

with open("nbgrader_config.py", "a", encoding="utf-8") as config:
    config.write('\nc.LateSubmissionPlugin.penalty_method = "zero"\n')
with course.gradebook() as book:
    book.update_or_create_assignment(DATED, duedate=DUE)
folders = {}
for student, timestamp in TIMESTAMPS.items():
    folders[f"{student}/{DATED}/evaluation.ipynb"] = solved(part=DATED)
    folders[f"{student}/{DATED}/timestamp.txt"] = timestamp
grade(DATED, folders)
with course.gradebook() as book:
    book.find_submission(DATED, "extended").extension = timedelta(days=2)
    book.db.commit()
command("grade", DATED)


def stored(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if member.name == "./solutions" else member  # large, and made again by `build`


with tarfile.open(target, "w:xz") as archive:
    archive.add(".", filter=stored)
