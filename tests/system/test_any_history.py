"""Whatever has happened to a course, an exported grade is the right one, or is withheld."""

import pytest
from histories import History

pytestmark = pytest.mark.usefixtures("without_running_code")


@pytest.mark.parametrize("seed", range(3))
def test_an_exported_grade_is_the_models_or_is_withheld(tmp_path, seed):
    History(tmp_path, seed).run(30)
