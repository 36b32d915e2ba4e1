PYTHON ?= python3
BIN := .venv/bin
JOBS ?= startup scoring score_command run_command r_gender name_subgroups m3 deepface_speed siglip scale

.PHONY: bench bench-all extras test dev lint perf

bench: .venv/installed-base  ## Score every method that can run here, and write report/
	$(BIN)/gibench run --out report
	@echo 'Run "source .venv/bin/activate" before any fix above; "make extras" adds all face methods.'

bench-all: extras  ## Fetch all that is public (about 10 GB), run on every row, write report-all/
	-$(BIN)/gibench fetch all
	$(BIN)/gibench run full --out report-all

extras: .venv/installed-all  ## Install the face methods, after which `make bench` scores faces too

test: .venv/installed-test  ## Tests of a tool or data set that is absent are skipped
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

dev: .venv/installed-dev  ## Install all that the tests and benchmarks can use

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

perf: dev  ## Time gibench beside the alternatives; JOBS="startup scoring" picks some
	@status=0; for job in $(JOBS); do $(BIN)/python perf/$$job.py || status=1; done; exit $$status

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@ .venv/installed-base
