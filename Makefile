PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet

.PHONY: install demo test lint

install: .venv/.installed

demo: install
	$(BIN)/python launch/train.py --config=configs/cspc.py --workdir=runs/demo
	head -n 3 cspc_jax/sample/patents/test.jsonl | $(BIN)/cspc predict --model runs/demo/model --top 3 -

test: .venv/.dev
	$(BIN)/python -m pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) -c constraints.txt -e .
	touch $@

.venv/.dev: .venv/.installed
	$(PIP) -c constraints.txt -e '.[dev]'
	touch $@
