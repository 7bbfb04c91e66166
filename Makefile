PYTHON ?= python3
BIN := .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet -c constraints.txt
# Marks that .venv has what running needs, and that it also has the extras and the tools for development.
RUNNABLE := .venv/.runnable
INSTALLED := .venv/.installed

.PHONY: run test lint install test-gpu test-hosts test-slurm test-versions test-lowest test-newest bench peers

run: $(RUNNABLE)
	$(BIN)/python run.py

test: $(INSTALLED)
	$(BIN)/python -m pytest -n auto --maxprocesses 4

# Needs a GPU. The tests and the timings are each cut off, so that together they stay under eight minutes.
test-gpu: $(INSTALLED)
	$(BIN)/python -c "from pointspectrum.training.devices import resolve_device; resolve_device('cuda')"
	timeout 150 $(BIN)/python -m pytest -q tests/gpu tests/training -k "gpu and not pretend"
	$(BIN)/python benchmarks/gpu.py --seconds 300

# Needs root on Linux, and skips otherwise. Runs trainer=ddp across two network namespaces, and loses a rank there.
test-hosts: $(INSTALLED)
	$(BIN)/python -m pytest -rsP tests/hosts/hosts_check.py

# Needs root on Debian or Ubuntu. Starts a one-node SLURM on loopback, tests the launcher on it, and stops it.
test-slurm: $(INSTALLED)
	command -v slurmctld || (apt-get update -qq && apt-get install -y -qq --no-install-recommends slurm-wlm munge)
	tests/slurm/with-cluster.sh $(BIN)/python -m pytest tests/slurm/launcher_check.py

# The tests at both ends of what pyproject.toml allows, each in its own environment. TESTS=tests/runs runs a part.
OLDEST_PYTHON ?= python3.11
NEWEST_PYTHON ?= python3.14
VENVS ?= .venvs
UV = $(VIRTUAL_ENV)/bin/uv --quiet pip
test-versions: test-lowest test-newest

# The tools have no lower bounds, so they are added afterwards, around the libraries' lowest versions.
test-lowest: export VIRTUAL_ENV = $(abspath $(VENVS))/lowest
test-lowest:
	$(OLDEST_PYTHON) -m venv --clear $(VIRTUAL_ENV) && $(VIRTUAL_ENV)/bin/pip install --quiet uv
	$(UV) install --resolution lowest-direct -r pyproject.toml $(addprefix --extra=,baselines dashboard language search)
	$(UV) freeze --exclude-editable > $(VIRTUAL_ENV)/lowest.txt
	$(UV) install -c $(VIRTUAL_ENV)/lowest.txt -e ".[dev]"
	$(VIRTUAL_ENV)/bin/python -m pytest $(TESTS)

test-newest: export VIRTUAL_ENV = $(abspath $(VENVS))/newest
test-newest:
	$(NEWEST_PYTHON) -m venv --clear $(VIRTUAL_ENV) && $(VIRTUAL_ENV)/bin/pip install --quiet uv
	$(UV) install -c constraints.txt -e ".[dev]"
	$(VIRTUAL_ENV)/bin/python -m pytest $(TESTS)

# Wants a quiet machine. ROWS="gae link" keeps the rows whose names hold one of the words.
bench: peers
	PYTHONPATH=$(CURDIR)/.peers $(BIN)/python benchmarks/table.py $(ROWS)

# The peers go beside the environment and not into it. They share its torch, so both sides run the same kernels.
peers: .peers/.installed
.peers/.installed: $(INSTALLED) benchmarks/peers.txt
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --only-binary :all: --target .peers -r benchmarks/peers.txt
	touch $@

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(RUNNABLE): pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[dev]"
	touch $(RUNNABLE) $@
