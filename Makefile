PYTHON ?= python3
CONFIG ?= configs/dice.toml
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

.PHONY: run quick test lint bench lock

run: $(VENV)/.installed
	$(BIN)/bogglelab run $(CONFIG)

quick: lint
	$(PYTEST) -m "not slow"

test: lint
	$(PYTEST)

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
