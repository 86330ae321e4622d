"""SciPy touches every submodule of NumPy. The slow ones can wait until somebody uses them."""

import importlib.util
import sys


def defer_slow_submodules() -> None:
    """Of use only before SciPy is imported."""
    import numpy

    for name in ("f2py", "testing", "polynomial"):
        if f"numpy.{name}" in sys.modules or not (
            spec := importlib.util.find_spec(f"numpy.{name}")
        ):
            continue
        spec.loader = importlib.util.LazyLoader(spec.loader)  # type: ignore[arg-type]
        sys.modules[spec.name] = vars(numpy)[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
