"""The two ways to start a student's process: afresh, or as a fork of a prepared one."""

import contextlib
import os
import socket
import struct
import subprocess
import tempfile
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from ... import files
from .sandbox import FORKS_SCRATCH, Sandbox

PIPE_BYTES = 1 << 18  # a large input goes through the pipe
CREDENTIALS = struct.Struct("iII")


@dataclass(frozen=True)
class Preparation:
    """What may be done before the fork, since the student's process would do it anyway."""

    modules: tuple[str, ...] = ()


class Starter:
    """Its prepared processes last as long as it does."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self._prepared: dict[Preparation, Prepared] = {}

    def prepare(self, preparation: Preparation) -> None:
        """Returns at once. The process gets ready meanwhile."""
        if not self.sandbox.unavailable and preparation not in self._prepared:
            self._prepared[preparation] = Prepared(self.sandbox, preparation)

    def start(self, preparation: Preparation, materials: dict[str, bytes]) -> "Fresh | Fork":
        self.prepare(preparation)
        if parent := self._prepared.get(preparation):
            with contextlib.suppress(OSError, psutil.Error):  # not every system allows it
                return Fork(parent, materials)
        return Fresh(self.sandbox, materials)


class Fresh:
    def __init__(self, sandbox: Sandbox, materials: dict[str, bytes]) -> None:
        self.sandbox = sandbox
        self.folder = tempfile.TemporaryDirectory(prefix="bayes-", ignore_cleanup_errors=True)
        self.scratch = Path(self.folder.name).resolve()
        _fill(self.scratch, materials)
        self.child = subprocess.Popen(
            sandbox.command(self.scratch),
            cwd=self.scratch,
            env=sandbox.environment(self.scratch),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            pipesize=PIPE_BYTES,
        )
        assert self.child.stdin and self.child.stdout
        self.requests, self.replies = self.child.stdin, self.child.stdout
        self.root = psutil.Process(self.child.pid)
        self.keepers = 0 if sandbox.unavailable else 2  # bubblewrap's own processes

    def kill(self) -> None:
        """Under bubblewrap all die with the first. Elsewhere, orphans are known by their home."""
        with contextlib.suppress(psutil.Error):
            for member in [*self.root.children(recursive=True), self.root]:
                with contextlib.suppress(psutil.Error):
                    member.kill()
        if self.sandbox.unavailable:
            for other in psutil.process_iter():
                with contextlib.suppress(psutil.Error, OSError):
                    if other.environ().get("HOME") == str(self.scratch):
                        other.kill()

    def clean_up(self) -> None:
        self.child.wait()
        _close(self.requests, self.replies)
        self.folder.cleanup()


class Prepared:
    """A sandboxed process that forks on request. Forks of the grader may share it."""

    def __init__(self, sandbox: Sandbox, preparation: Preparation) -> None:
        self.requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.child = subprocess.Popen(
                sandbox.forking_command(preparation.modules),
                env=sandbox.environment(FORKS_SCRATCH),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        weakref.finalize(self, _dismiss, self.requests, self.child)


def _dismiss(requests: socket.socket, child: subprocess.Popen) -> None:
    requests.close()
    child.kill()  # does nothing in a fork of the grader, whose child it is not
    child.wait()


class Fork:
    keepers = 1

    def __init__(self, parent: Prepared, materials: dict[str, bytes]) -> None:
        import fcntl  # not on Windows

        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            line, their_line = socket.socketpair(type=socket.SOCK_SEQPACKET)
            ours.enter_context(line).setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
            (their_requests, self.requests), (self.replies, their_replies) = _pipe(), _pipe()
            ours.callback(_close, self.requests, self.replies)
            theirs.callback(_close, their_line, their_requests, their_replies)
            fcntl.fcntl(self.requests, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
            ends = [end.fileno() for end in (their_line, their_requests, their_replies)]
            socket.send_fds(parent.requests, [b"."], ends)
            theirs.close()
            pid, folder = _greeting(line)
            ours.callback(os.close, folder)
            self.root = psutil.Process(psutil.Process(pid).ppid())
            self.scratch = Path(f"/proc/self/fd/{folder}")
            _fill(self.scratch, materials)
            self.held = ours.pop_all()

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            self.root.kill()

    def clean_up(self) -> None:
        self.root.wait()
        self.held.close()


def _greeting(line: socket.socket) -> tuple[int, int]:
    """The new process's number, which the kernel vouches for, and its scratch folder."""
    _, parts, _, _ = line.recvmsg(1, 2 * socket.CMSG_SPACE(CREDENTIALS.size))
    by_kind = {kind: data for _, kind, data in parts}
    if socket.SCM_RIGHTS not in by_kind:
        raise OSError("the prepared process could not fork")
    (folder,) = struct.unpack("i", by_kind[socket.SCM_RIGHTS])
    return CREDENTIALS.unpack(by_kind[socket.SCM_CREDENTIALS])[0], folder


def _fill(scratch: Path, materials: dict[str, bytes]) -> None:
    for name, content in materials.items():
        files.write(scratch / name, content)


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")


def _close(*ends: IO[bytes] | socket.socket) -> None:
    for end in ends:
        with contextlib.suppress(OSError):
            end.close()
