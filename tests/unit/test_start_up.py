"""What a command leaves out of its imports is still there when it is wanted."""

import subprocess
import sys
import zipfile

UNZIP = """
import sys
import autograder.instructor.cli
from autograder.instructor.start_up import DEFERRED, importing
with importing():
    import nbgrader.utils
assert not sys.modules.keys() & {"setuptools", "jupyter_server", *DEFERRED}
nbgrader.utils.unzip("class.zip", ".")
assert "setuptools" in sys.modules
"""


def test_nbgrader_still_unzips_with_the_module_that_was_deferred(tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as download:
        download.writestr("answer.txt", "42")
    subprocess.run([sys.executable, "-c", UNZIP], cwd=tmp_path, check=True)
    assert (tmp_path / "answer.txt").read_text() == "42"
