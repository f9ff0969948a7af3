PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint bench docs
.PRECIOUS: $(VENV)/with-%

run: $(VENV)/installed
	@$(BIN)/lmrepl

test: $(VENV)/with-test
	$(BIN)/python -m pytest -q -n 2

lint: $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# PARTS chooses among those of benchmarks/__main__.py.
bench: $(VENV)/with-test
	$(BIN)/python -m benchmarks $(PARTS)

docs: $(VENV)/with-test
	$(BIN)/python -m docs.make_commands
	$(BIN)/python -m docs.examples
	$(BIN)/python -m docs.make_picture

$(VENV)/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "lmrepl needs Python 3.11 or later, not %d.%d; name one, as in: make run PYTHON=python3.12" % sys.version_info[:2])'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) -e .
	@touch $@

$(VENV)/with-%: $(VENV)/installed
	$(INSTALL) -e ".[$*]"
	@touch $@
