# Every target sets up what it needs, in virtual environments inside the checkout.
PYTHON ?= python3
BIN := .venv/bin
# The SAM CLI pins older versions of cfn-lint and click, so it has an environment of its own.
SAM_BIN := .venv-sam/bin
# On all cores. ARGS=-n0 runs in one process, as a debugger needs.
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist worksteal
PIP := -m pip install --quiet --disable-pip-version-check
CHOSEN_PYTHON = $(if $(filter file,$(origin PYTHON)),,--python "$(or $(shell command -v $(PYTHON)),$(PYTHON))")
CONFIG = $(if $(findstring --config-file,$(ARGS)),,--config-file samconfig.toml)

.PHONY: example deploy install dev sam test quick lint bench clean

example: install
	@$(BIN)/count-macro expand examples/instances.yaml -p InstanceCount=3

# The function gets the Python that PYTHON names, or else that of .venv. ARGS takes the options of `sam deploy`.
deploy: install sam
	@PATH="$(CURDIR)/$(SAM_BIN):$$PATH" $(BIN)/count-macro install $(CHOSEN_PYTHON) $(CONFIG) $(ARGS)

install: .venv/installed
dev: .venv/installed-dev
sam: .venv-sam/installed

test: dev sam
	$(PYTEST) $(ARGS)

# Without the tests that tests/conftest.py calls slow.
quick: dev
	$(PYTEST) -m "not slow" $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

bench: dev
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv .venv-sam .aws-sam build dist macro/*.egg-info

.venv/created .venv-sam/created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.13 ...")'
	$(PYTHON) -m venv $(@D)
	@touch $@

.venv/installed: pyproject.toml .venv/created
	$(BIN)/python $(PIP) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml .venv/created
	$(BIN)/python $(PIP) --editable '.[dev]'
	@touch .venv/installed $@

.venv-sam/installed: requirements-sam.txt .venv-sam/created
	$(SAM_BIN)/python $(PIP) --requirement $<
	@touch $@
