"""Where a student stands: the verdicts together with the marks in the gradebook."""

from dataclasses import dataclass, field, replace

from nbgrader.api import Gradebook

from ...checks.outline import ExerciseCells
from ...checks.verdicts import NOT_ATTEMPTED, WRONG, Verdict
from ..course import Course
from ..grading.records import Record
from ..lms.receipts import Receipt
from ..master import Master

GRADED, TO_MARK, FLAGGED = "graded", "needs marking", "flagged"
OLD_MARKS = (
    "The marks for {} were given to an earlier version. In Formgrader, press Resolve to keep one, "
    "or empty its box to drop it."
)


@dataclass
class StudentResult:
    student: str
    receipt: Receipt
    status: str
    cause: str = ""  # of a flag
    score: float | None = None  # after any late penalty; None if flagged
    penalty: float = 0
    is_late: bool = False
    scores: dict[str, float | None] = field(default_factory=dict)  # None until marked
    comments: dict[str, str] = field(default_factory=dict)
    to_mark: list[str] = field(default_factory=list)
    old_marks: str = ""  # what to do about marks that were given to an earlier version
    mistakes: dict[str, Verdict] = field(default_factory=dict)
    unnamed: str = ""  # the first failure that is no known mistake
    repairs: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    corpus: str = ""
    unprotected: str = ""

    @property
    def name(self) -> str:
        return self.receipt.name or self.student

    def earned(self, exercise: ExerciseCells) -> float | None:
        scores = [self.scores[cell.name] for cell in exercise.graded]
        return None if None in scores else sum(filter(None, scores))


def student_result(
    course: Course, book: Gradebook, master: Master, student: str, record: Record
) -> StudentResult:
    submission = book.find_submission(master.assignment, student)
    (notebook,) = submission.notebooks
    receipt = Receipt.load(course.folder("submitted", master.assignment, student))
    grades = {grade.name: grade for grade in notebook.grades}
    scores = {
        cell.name: None if grade.auto_score is None and grade.manual_score is None else grade.score
        for cell in master.graded
        for grade in [grades[cell.name]]
    }
    changed = [name for name in record.recheck if grades[name].needs_manual_grade]
    to_mark = [name for name, score in scores.items() if score is None or name in changed]
    penalty = notebook.late_submission_penalty or 0
    total = max(0.0, sum(score or 0 for score in scores.values()) - penalty)
    if to_mark:  # a flagged submission that was marked wholly by hand counts as graded
        status = FLAGGED if record.flag else TO_MARK
    else:
        attempted = total or record.flag or any(cell.answers for cell in record.work.cells)
        status = GRADED if attempted else NOT_ATTEMPTED
    old_marks = OLD_MARKS.format(", ".join(changed)) if changed else ""
    unnamed = [v for v in record.verdicts.values() if v.status == WRONG and not v.mistake]
    return StudentResult(
        student,
        receipt,
        status,
        cause=(receipt.refusal or record.flag) if status == FLAGGED else "",
        score=None if status == FLAGGED else total,
        penalty=penalty,
        is_late=receipt.is_late or submission.total_seconds_late > 0,
        scores=scores,
        comments={c.name: c.manual_comment for c in notebook.comments if c.manual_comment},
        to_mark=[] if status == FLAGGED else to_mark,
        old_marks=old_marks,
        mistakes={
            verdict.mistake: replace(verdict, example={}, section=verdict.section or exercise.title)
            for exercise in reversed(master.exercises)
            for test in exercise.tests
            if (verdict := record.verdicts.get(test.name)) and verdict.mistake
        },
        unnamed=unnamed[0].message if unnamed else "",
        repairs=record.work.repairs + receipt.notes,
        doubts=record.work.doubts + [old_marks] * bool(changed),
        corpus=record.corpus,
        unprotected=record.unprotected,
    )
