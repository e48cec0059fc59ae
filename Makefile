PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: run test lint pytest install

run: .venv/installed
	$(BIN)/empathy-audit run --cores $(CORES)

test: lint pytest

# With two workers on as many cores, idle BLAS threads must sleep rather than spin.
pytest: .venv/installed
	OPENBLAS_THREAD_TIMEOUT=4 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	$(BIN)/mypy

install: .venv/installed

.venv/installed: pyproject.toml envs/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "empathy-audit needs Python 3.11 or later: try make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/constraints.txt --editable '.[dev,slurm]'
	touch $@
