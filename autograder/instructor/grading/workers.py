"""Grading many students at once, each in a worker whose death costs only that student's run."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from pathlib import Path

from ..errors import CourseError
from ..intake.work import Work
from .grader import Grader
from .records import Record

Job = tuple[str, Path, Record | None]  # student, folder, and what is known from the last run
_grader: Grader


def grade_all(
    grader: Grader, jobs: Iterable[Job], count: int
) -> Generator[tuple[str, Record], None, None]:
    if count == 1 and not grader.sandbox.unavailable:  # then no student can reach this process
        yield from ((job[0], _graded_by(grader, *job[1:])) for job in jobs)
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers already fill the cores
    waiting = iter(jobs)
    running: dict[Future, tuple[str, ProcessPoolExecutor]] = {}
    workers: list[ProcessPoolExecutor] = []

    def start_next(worker: ProcessPoolExecutor | None) -> None:
        if job := next(waiting, None):
            if worker is None:
                context = multiprocessing.get_context("spawn")
                workers.append(worker := ProcessPoolExecutor(1, context, _prepare, (grader,)))
            running[worker.submit(_grade, *job[1:])] = job[0], worker

    try:
        for _ in range(count):
            start_next(None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                student, worker = running.pop(future)
                error = future.exception()
                if isinstance(error, CourseError):
                    raise error
                start_next(None if error else worker)
                if error:
                    worker.shutdown()
                yield student, _failed(grader, error) if error else future.result()
    finally:
        if running:  # interrupted: do not wait for a student's endless loop
            for child in multiprocessing.active_children():
                child.terminate()
        for worker in workers:
            worker.shutdown()


def _prepare(grader: Grader) -> None:
    global _grader
    _grader = grader
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade(folder: Path, previous: Record | None) -> Record:
    return _graded_by(_grader, folder, previous)


def _graded_by(grader: Grader, folder: Path, previous: Record | None) -> Record:
    try:
        return grader.grade(grader.read(folder), previous)
    except CourseError:
        raise
    except Exception as error:
        return _failed(grader, error)


def _failed(grader: Grader, error: BaseException) -> Record:
    return grader.blank_record(Work(flag=f"The grader failed on this submission: {error!r}"))
