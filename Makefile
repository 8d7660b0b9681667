PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet

# For `make reproduce`; see docs/reproducing.md.
PRESET ?= frozen
RUNS ?= runs/reproduce
SEEDS ?= 0 1 2
SWEEPS ?= baselines ablations tree_height claims tokens gat_layers aggregation
SWEEP = $(BIN)/cspc sweep --workdir="$(RUNS)" --seeds $(SEEDS) $(OPTIONS) \
	$(if $(DATA),--config.data.source="$(DATA)") $(if $(TITLES),--config.data.titles="$(TITLES)")

.PHONY: install demo reproduce test lint

install: .venv/.installed

demo: install
	$(BIN)/python launch/train.py --config=configs/cspc.py --workdir=runs/demo
	head -n 3 cspc_jax/sample/patents/test.jsonl | $(BIN)/cspc predict --model runs/demo/model --top 3 -

reproduce: install
	failed=0; \
	for name in $(SWEEPS); do $(SWEEP) --config=$$name:$(PRESET) || failed=1; done; \
	$(BIN)/cspc report "$(RUNS)" --out "$(RUNS)/report" && exit $$failed

test: .venv/.dev
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile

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
