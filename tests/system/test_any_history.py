"""Whatever has happened to a course, an exported grade is the right one, or is withheld."""

import pytest
from histories import History, WrongNumber

from autograder.instructor.ledger import downloads, gradebook_rows, results
from autograder.instructor.ledger.events import Folder
from autograder.instructor.lms.platforms import moodle

pytestmark = pytest.mark.usefixtures("without_running_code")
STEPS = 60


@pytest.mark.parametrize("seed", range(3))
def test_an_exported_grade_is_the_models_or_is_withheld(tmp_path, seed):
    History(tmp_path, seed).run(STEPS)


def an_older_gradebook_passes_for_new_marks(patch):
    """What we last put in the gradebook is kept beside it, and not in it."""
    notes = {}
    patch.setattr(gradebook_rows, "read_note", lambda book, *key: notes.get(key))
    patch.setattr(
        gradebook_rows, "write_note", lambda book, *given: notes.update({given[:2]: given[2]})
    )


def a_lost_folder_counts_as_nothing_handed_in(patch):
    result = results._Scorer.result

    def zero_if_gone(scorer, part, student):
        found = result(scorer, part, student)
        if results.folder_state(scorer.ledger, part, student) == Folder.NOTHING:
            found.holds, found.score = [], 0
        return found

    patch.setattr(results._Scorer, "result", zero_if_gone)


def a_file_that_was_seen_before_is_always_old(patch):
    is_later = downloads._is_later
    patch.setattr(downloads, "_is_later", lambda one, other: one.id and is_later(one, other))
    patch.setattr(results, "time_of_awaited_work", lambda *args: "")  # which would withhold it


def moodles_extension_is_not_read(patch):
    patch.setattr(moodle, "_own_due_dates", lambda *args: [])


FAULTS = {  # each with a seed that meets it early
    an_older_gradebook_passes_for_new_marks: 4,
    a_lost_folder_counts_as_nothing_handed_in: 6,
    a_file_that_was_seen_before_is_always_old: 4,
    moodles_extension_is_not_read: 31,
}


@pytest.mark.parametrize("put_back", FAULTS)
def test_the_model_catches_a_fault_that_is_put_back(tmp_path, monkeypatch, put_back):
    put_back(monkeypatch)
    with pytest.raises(WrongNumber):
        History(tmp_path, FAULTS[put_back]).run(STEPS)
