PYTHON ?= python3
CONFIG ?= configs/dice.toml
VENV ?= .venv
EMULATED ?= .emulated
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

# What test-arm and test-windows run, unless TESTS gives other arguments for pytest.
PROOFS := tests/explore/prove/test_against_brute_force.py
ARM_TESTS := -m "not slow" tests/solver/test_solver.py tests/solver/test_real_words.py \
	tests/solver/test_rows.py tests/store/test_local.py tests/store/test_format_2.py \
	tests/runner/test_workers.py \
	tests/cli/test_runs.py $(PROOFS)::test_a_word_that_fills_all_sixteen_cells_is_found \
	$(foreach seed,1 2 3 4 5 6,"$(PROOFS)::test_a_proof_equals_brute_force_under_any_rules[$(seed)]")
WINDOWS_TESTS := -m "not slow" tests/solver tests/store tests/runner tests/cli \
	tests/explore/prove/test_proof_job.py --ignore tests/cli/test_manual.py

.PHONY: run quick test test-arm test-windows lint bench lock

run: $(VENV)/.installed
	$(BIN)/bogglelab run $(CONFIG)

quick: lint
	$(PYTEST) -m "not slow"

test: lint
	$(PYTEST)

test-arm:
	PYTHON=$(PYTHON) tools/emulate.sh arm "$(EMULATED)" -m pytest $(or $(TESTS),$(ARM_TESTS))

test-windows:
	PYTHON=$(PYTHON) tools/emulate.sh windows "$(EMULATED)" -m pytest $(or $(TESTS),$(WINDOWS_TESTS))

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/stages.py
	$(BIN)/python benchmarks/games.py
	$(BIN)/python benchmarks/solvers.py
	$(BIN)/python benchmarks/processes.py

lock: | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet uv
	echo '# The versions that `make` installs. `make lock` brings them up to date.' > $(VENV)/pins
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --no-header >> $(VENV)/pins
	mv $(VENV)/pins constraints.txt

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable '.[dev]'
	touch $@ $(VENV)/.installed
