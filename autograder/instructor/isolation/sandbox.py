"""The command that starts a student's process, under bubblewrap where that works."""

import glob
import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .. import private_cache
from ..datasets import Dataset
from ..errors import CourseError
from ..limits import MB, Limits
from ..package import INSTRUCTOR, PACKAGE, TEMPLATE

SYSTEM: tuple[str, ...] = ("/usr", "/bin", "/lib", "/lib64", "/nix/store")
SYSTEM += ("/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts")
FORK_BACKSTOP = 2048  # for the moment before the watchdog counts; threads count too
FORKS_SCRATCH = Path("/bayes-scratch")  # each fork has its own folder of that name
WARNING = (
    "Students' code ran WITHOUT a sandbox ({}). It ran in a separate process with limits, but "
    "it could read and change your files, including solutions, grades and other submissions, "
    "and use the network."
)
APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
# Starts as a student's process does, and prints the masters or course files that it can see.
PROBE = """
import glob, importlib.util, sys
assert importlib.util.find_spec("numpy") and importlib.util.find_spec("autograder")
installed = [glob.escape(path) + "/autograder/instructor/packaged/source/*" for path in sys.path]
print(*(found for pattern in sys.argv[1:] + installed for found in glob.glob(pattern)), sep="\\n")
"""


@dataclass(frozen=True)
class Sandbox:
    course: Path
    dataset: Dataset
    limits: Limits
    private: tuple[Path, ...] = ()  # other folders with solutions or students' work
    unavailable: str = ""  # why bubblewrap is not used

    @classmethod
    def best(
        cls, course: Path, dataset: Dataset, limits: Limits, private: tuple[Path, ...] = ()
    ) -> "Sandbox":
        sandbox = cls(course.absolute(), dataset, limits, private)
        if not shutil.which("bwrap"):
            return replace(sandbox, unavailable="bubblewrap is not installed")
        secrets = [course / "source", course / "submitted", TEMPLATE / "source", *private]
        patterns = [
            f"{glob.escape(str(p))}/*" for s in secrets for p in (s.absolute(), s.resolve())
        ]
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder).resolve()
            command = [*sandbox._bubblewrap(scratch), sys.executable, "-c", PROBE, *patterns]
            env = sandbox.environment(scratch)
            trial = subprocess.run(
                command, env=env, capture_output=True, text=True, errors="replace"
            )
        if trial.returncode:
            return replace(sandbox, unavailable=f"bubblewrap cannot start: {trial.stderr.strip()}")
        if seen := trial.stdout.strip().partition("\n")[0]:
            raise CourseError(f"The sandbox would show students {seen}. Move it elsewhere.")
        return sandbox

    @property
    def remedy(self) -> str:
        if sys.platform != "linux":
            return "A sandbox needs Linux: grade there, or in a virtual machine."
        if not shutil.which("bwrap"):
            return "To get one, install bubblewrap, as with `sudo apt install bubblewrap`."
        if APPARMOR.exists() and APPARMOR.read_text().strip() == "1":
            return (
                "AppArmor blocks it, as on Ubuntu 24.04. Run `sudo apt install apparmor-profiles`, "
                "then `sudo apparmor_parser -r /usr/share/apparmor/extra-profiles/"
                "bwrap-userns-restrict`, and copy that file to /etc/apparmor.d to keep it."
            )
        return "Bubblewrap needs user namespaces, which many containers forbid: grade on the host."

    def command(self, scratch: Path) -> list[str]:
        python = self._python()
        return python if self.unavailable else [*self._bubblewrap(scratch), *python]

    def forking_command(self, modules: Sequence[str]) -> list[str]:
        """Its capabilities hold only in its own user namespace, and each fork gives them up."""
        backstop = int((self.limits.scratch_mb + self.limits.memory_mb) * MB)
        python = self._python(modules=modules, preload=self.dataset.preload, scratch_bytes=backstop)
        return [*self._bubblewrap(None), "--unshare-user", "--cap-add", "ALL", *python]

    def _python(self, **forking: object) -> list[str]:
        limits = {
            "RLIMIT_AS": self.limits.memory_mb * MB,
            "RLIMIT_FSIZE": self.limits.scratch_mb * MB,
            "RLIMIT_CPU": self.limits.total_seconds + 60,  # in case the grader is killed
            "RLIMIT_CORE": 0,
        } | ({} if self.unavailable else {"RLIMIT_NPROC": FORK_BACKSTOP})
        orders = {"limits": {name: int(value) for name, value in limits.items()}} | forking
        return [sys.executable, "-P", "-m", f"{__package__}.inside", json.dumps(orders)]

    def environment(self, scratch: Path) -> dict[str, str]:
        """None of the instructor's variables, which may hold tokens."""
        return {
            **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch)),
            **{
                name: os.environ[name]
                for name in ("SYSTEMROOT", "LD_LIBRARY_PATH")
                if name in os.environ
            },
            **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
            "PATH": os.defpath,
            "USER": "student",  # some libraries ask, and the sandbox has no list of users
            "PYTHONPATH": os.pathsep.join(map(str, [*_libraries(), PACKAGE.parent])),
            "PYTHONHASHSEED": "0",  # so that a regrade iterates over sets in the same order
            # Reusing freed memory spares the page faults that large arrays would cost each time.
            **dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(1 << 30)),
            "PYTHONUTF8": "1",
            "MPLBACKEND": "Agg",
            "PIP_NO_INDEX": "1",
            **self.dataset.environment(),
        }

    def _bubblewrap(self, scratch: Path | None) -> list[str]:
        """All is mounted at its real path, with the links to it, so what is hidden has no alias."""
        shown = [*map(Path, (*SYSTEM, sys.prefix, sys.base_prefix, sys.executable)), *_libraries()]
        shown += [PACKAGE, Path(__file__).resolve().parent / "inside", *self.dataset.files()]
        real = {path.resolve() for path in shown if path.exists()}
        private = (*self.private, *private_cache.of_all_users())
        hidden = {p.resolve() for p in (self.course, TEMPLATE, INSTRUCTOR, *private) if p.is_dir()}
        hidden = (hidden | _installed_masters()) - {INSTRUCTOR / "packaged"}

        def mount_around(path: Path) -> Path | None:
            return next((parent for parent in path.parents if parent in real | hidden), None)

        hidden -= {path for path in hidden - real if mount_around(path) in hidden}
        mounts = [(path, ["--ro-bind", str(path), str(path)]) for path in real]
        mounts += [(path, ["--tmpfs", str(path)]) for path in hidden]
        for link in {link for path in shown if path.exists() for link in _links_to(path)}:
            if mount_around(link) in (None, *hidden):
                mounts.append((link, ["--symlink", os.readlink(link), str(link)]))
        way = ["--bind", str(scratch)] if scratch else ["--tmpfs"]  # which each fork covers
        scratch = scratch or FORKS_SCRATCH
        mounts += [(path, [*way, str(path)]) for path in (scratch, Path("/dev/shm"))]
        # Outer folders first: a course may hold the environment, or lie inside it.
        mounts.sort(key=lambda mount: len(mount[0].parts))
        return [
            str(shutil.which("bwrap")),
            *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
            *("--proc", "/proc", "--dev", "/dev"),
            *(word for _, words in mounts for word in words),
            *(word for path in (*hidden, "/dev", "/") for word in ("--remount-ro", str(path))),
            *("--chdir", str(scratch)),
        ]


def _links_to(path: Path) -> Iterator[Path]:
    """Every symbolic link on the way to a path, each where it really lies."""
    for step in (*path.parents, path):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link
            yield from _links_to(link.parent / os.readlink(link))


def _libraries() -> list[Path]:
    return [
        Path(path) for path in sys.path if Path(path).name in ("site-packages", "dist-packages")
    ]


def _installed_masters() -> set[Path]:
    """An editable install copies them too, and so does one in the Python beneath this venv."""
    folders = [*_libraries(), *map(Path, site.getsitepackages([sys.base_prefix]))]
    copies = (folder / "autograder" / "instructor" / "packaged" for folder in folders)
    return {path.resolve() for path in copies if path.is_dir()}
