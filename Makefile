PYTHON ?= python3
PARALLEL = -n auto --dist loadfile
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo quick test lab benchmark

demo: .venv/installed
	.venv/bin/bayes-course demo

quick: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/pytest -q $(PARALLEL) tests/unit

test: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/bayes-course build --check
	.venv/bin/pytest -q $(PARALLEL)

lab: .venv/installed
	.venv/bin/jupyter lab notebooks/01_multinomial/multinomial.ipynb --notebook-dir . --allow-root

benchmark: .venv/installed
	.venv/bin/python benchmarks/lessons.py
	.venv/bin/python benchmarks/grading.py

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -e ".[dev]"
	.venv/bin/python -m compileall -q autograder  # a sandboxed process cannot cache bytecode itself
	touch $@
