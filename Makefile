PYTHON ?= python3
# Any torch from 2.11 works. The deep networks need a torchvision that was built for it.
TORCH ?= torch==2.14.1 torchvision==0.29.1
BIN = .venv/bin

.PHONY: run tui test lint bench gpu

run: .venv/ready
	$(BIN)/labtui run webb-blindsight

tui: .venv/ready
	$(BIN)/labtui

test: .venv/ready
	$(BIN)/pytest -n 2 --dist loadgroup

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/ready
	$(BIN)/pip install --quiet -e '.[benchmarks]'
	$(BIN)/python -m tests.benchmarks

# Installs nothing, so it works offline: in .venv if there is one, else with $(PYTHON).
AT_HAND = $(firstword $(wildcard $(BIN)/python) $(PYTHON))
gpu: export PYTHONPATH := $(CURDIR):$(CURDIR)/engine:$(CURDIR)/presets:$(PYTHONPATH)
gpu:
	$(AT_HAND) -m pytest tests/training/test_gpu.py
	$(AT_HAND) -m tests.benchmarks gpu

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet -e '.[dev,deep,slurm]'
	touch $@
