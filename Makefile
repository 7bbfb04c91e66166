PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test lint install test-slurm bench peers

run: $(INSTALLED)
	$(BIN)/python run.py

test: $(INSTALLED)
	$(BIN)/python -m pytest -n auto --maxprocesses 4

# Needs root on Debian or Ubuntu. Starts a one-node SLURM on loopback, tests the launcher on it, and stops it.
test-slurm: $(INSTALLED)
	command -v slurmctld || (apt-get update -qq && apt-get install -y -qq --no-install-recommends slurm-wlm munge)
	tests/slurm/with-cluster.sh $(BIN)/python -m pytest tests/slurm/launcher_check.py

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

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
