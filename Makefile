PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
EXTRA := $(if $(shell nvidia-smi -L 2> /dev/null | grep ^GPU),cuda)
INSTALLED := .venv/.installed$(EXTRA)
# PyTorch's CUDA libraries would overwrite JAX's, so tests and peers are installed apart from those.
DEV := $(if $(EXTRA),.venv/dev,.venv)

# For `make reproduce` and `make gpu-check`.
SOURCES = $(if $(DATA),--config.data.source="$(DATA)") $(if $(TITLES),--config.data.titles="$(TITLES)")

# For `make reproduce`; see docs/reproducing.md.
PRESET ?= frozen
RUNS ?= runs/reproduce
SEEDS ?= 0 1 2
SWEEPS ?= baselines ablations tree_height claims tokens gat_layers aggregation
SWEEP = $(BIN)/cspc sweep --workdir="$(RUNS)" --seeds $(SEEDS) $(OPTIONS) $(SOURCES)

.PHONY: install demo reproduce ready-model gpu-check test stress lint

install: $(INSTALLED)

demo: install
	$(BIN)/python launch/train.py --config=configs/cspc.py --workdir=runs/demo
	head -n 3 cspc_jax/sample/patents/test.jsonl | $(BIN)/cspc predict --model runs/demo/model --top 3 -
	$(BIN)/cspc predict cspc_jax/sample/draft.txt

reproduce: install
	failed=0; \
	for name in $(SWEEPS); do $(SWEEP) --config=$$name:$(PRESET) || failed=1; done; \
	$(BIN)/cspc report "$(RUNS)" --out "$(RUNS)/report" && exit $$failed

# See cspc_jax/ready/README.md.
ready-model: install
	$(BIN)/python data_prep/editions.py "$(DATA)" runs/ready-data
	$(BIN)/python data_prep/ready_model_data.py "$(DATA)" runs/ready-data
	$(BIN)/python launch/release/ready_model.py "$(DATA)" runs/ready-data runs/ready
	$(BIN)/python launch/release/ready_model_card.py "$(DATA)" runs/ready-data

gpu-check: install .venv/peers/.installed
	$(BIN)/python launch/benchmarks/gpu_check.py --peer-python=.venv/peers/bin/python $(OPTIONS) $(SOURCES) \
		$(if $(GROUP_TITLES),--config.data.group_titles="$(GROUP_TITLES)")

# Reordering would put the files with the fewest tests last, and those are the slowest.
test: $(DEV)/.dev
	$(DEV)/bin/python -m pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder

stress: $(DEV)/.dev
	$(DEV)/bin/python -m pytest -m stress

lint: $(DEV)/.dev
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) -c constraints.txt -e '.$(if $(EXTRA),[$(EXTRA)])'
	touch $@

.venv/peers/.installed: constraints.txt
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet -c constraints.txt torch transformers jaxtyping
	touch $@

$(DEV)/.dev: setup.cfg constraints.txt
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
