# Every target sets up what it needs, in a virtual environment in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: table pdf test long-test lint generated bench reach study mutants section6

table: $(VENV)/has-package
	$(BIN)/exact-mssp table

pdf: $(VENV)/has-package
	$(BIN)/exact-mssp table --pdf

test: $(VENV)/has-test
	$(BIN)/python -m pytest -n auto --dist worksteal -m 'not long'

long-test: $(VENV)/has-test
	$(BIN)/python -m pytest -n auto --dist worksteal -m long

lint: $(VENV)/has-lint $(VENV)/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# All that is committed but made by a command. The picture needs LaTeX and Poppler.
generated: pdf $(VENV)/has-plot
	$(BIN)/exact-mssp claims --out tables
	$(BIN)/exact-mssp plot figure1
	pdftoppm -r 110 -png -singlefile tables/table4-standalone.pdf docs/table4

bench: $(VENV)/has-mcmc
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/sampling.py
	$(BIN)/python benchmarks/manuscripts.py

reach: $(VENV)/has-mcmc
	$(BIN)/python benchmarks/reach.py
	$(BIN)/python benchmarks/predictions.py

study: $(VENV)/has-package
	$(BIN)/python benchmarks/audit_study.py
	$(BIN)/python -m benchmarks.planted_faults

# TREES is the path of the tree counts of Condit et al. (2002). Without it, only the Zipf half runs.
# RUNS is the number of repetitions, if not 400.
section6: $(VENV)/has-mcmc $(VENV)/has-plot
	$(BIN)/exact-mssp section6 $(if $(TREES),--data "$(TREES)") $(if $(RUNS),--runs $(RUNS))
	mv tables/runs-*.json exact_mssp/papers/claims/
	$(BIN)/exact-mssp claims --out tables

mutants: $(VENV)/has-test
	EVERY_MUTANT=1 $(BIN)/python -m pytest -n auto tests/checking/test_verify.py \
		tests/checking/test_mutants_in_n.py tests/checking/test_several_groups.py

$(VENV)/has-package: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/has-%: $(VENV)/has-package
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
