"""Keeping imports short. They are a third of the time that regrading one student takes."""

import gc
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

# nbgrader takes only functions from these, and no command of ours calls them.
DEFERRED = (
    "setuptools.archive_util",
    "nbgrader.server_extensions.assignment_list",
    "nbgrader.server_extensions.course_list",
    "nbgrader.server_extensions.validate_assignment",
    "nbgrader.server_extensions.formgrader",
)


@contextmanager
def importing() -> Iterator[None]:
    """For a block of nothing but imports."""
    gc.disable()  # they make many objects and no garbage
    stand_ins = {name: _Deferred(name) for name in DEFERRED if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        yield
    finally:
        for name in stand_ins:
            del sys.modules[name]
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


class _Deferred(ModuleType):
    """Its functions import the real module when they are called."""

    def __getattr__(self, function: str) -> Callable[..., Any]:
        if function.startswith("_"):
            raise AttributeError(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            return getattr(importlib.import_module(self.__name__), function)(*args, **kwargs)

        return call
