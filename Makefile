# Every target works alone on a fresh clone.

PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null && echo $$python && break; \
	done)
BIN := .venv/bin
# uv installs in seconds what takes pip minutes, but does not read pip's choice of mirror.
UV_SETTINGS := UV_INDEX_URL="$${UV_INDEX_URL:-$${PIP_INDEX_URL:-$$($(BIN)/python -m pip config get global.index-url 2>/dev/null)}}" \
	UV_HTTP_TIMEOUT="$${UV_HTTP_TIMEOUT:-300}"
UV := $(UV_SETTINGS) $(BIN)/uv

# Without cached bytecode, every process that a test starts compiles PyTorch anew.
unexport PYTHONDONTWRITEBYTECODE

MINUTES ?= 10
MESSAGES ?= 0
FAULTS ?= 0

REFERENCE ?= ../shared
START ?= model/weights
ROUNDS ?= 90
RATE ?= 6e-4
BLEND ?= 0.3
WORK ?= runs/default

.PHONY: help install servers demo console test test-fast soak bench weights lint format schema lock check-install check-image check-gpu

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

install: .venv/installed ## Install the project and its tools into .venv

servers: install ## Install Java, Maven and PostgreSQL where missing, and download Kafka
	@$(BIN)/python scripts/prepare_servers.py

demo: servers ## Send example announcements through a private Kafka and PostgreSQL
	@$(BIN)/dlemc demo

console: servers ## Open the console on a sandbox with an invented market; ARGS goes to dlemc console
	@$(BIN)/dlemc console --demo $(ARGS)

test: servers ## Run the tests in two processes, each with its own servers; ARGS goes to pytest
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

test-fast: install ## Run the tests that need neither a server nor a neural network
	$(BIN)/pytest -m "not (servers or network or soak)" $(ARGS)

soak: servers ## Run every fault test and the fuzzer, then faults at random until MINUTES, MESSAGES and FAULTS are all reached
	$(BIN)/pytest tests/faults tests/model/text/test_fuzzed_values.py -m "soak or not soak"
	$(BIN)/python -m tests.faults.soak --minutes $(MINUTES) --messages $(MESSAGES) --faults $(FAULTS) $(if $(SEED),--seed $(SEED))

bench: servers ## Measure speed against the baselines; ARGS goes to python -m benchmarks.speed
	@$(UV) pip install --quiet --python $(BIN)/python --constraint requirements.lock --editable ".[bench]"
	$(BIN)/python -m benchmarks.speed $(ARGS)

weights: install ## Train model/weights on the data in REFERENCE, from START (a model folder, or none); resumes in WORK
	corpus/train.sh $(REFERENCE) $(WORK) $(START) $(ROUNDS) $(RATE) $(BLEND)

lint: install ## Check style, format, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: install ## Mend style and format
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

schema: servers ## Bring migrations/schema.sql in line with the migrations
	$(BIN)/python -m scripts.write_schema

lock: | $(BIN)/uv ## Bring requirements.lock in line with pyproject.toml
	$(UV) pip compile --quiet --python $(BIN)/python --universal --all-extras --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock pyproject.toml

check-install: servers ## Install from a wheel and from a git URL outside the checkout, and run the demo in each
	$(UV_SETTINGS) scripts/check_install.sh

check-image: servers ## Build the container image and run a daemon in it; ARGS goes to python -m scripts.check_image
	$(BIN)/python -m scripts.check_image $(ARGS)

check-gpu: install ## On a machine with a GPU: print its benchmark, and run the CUDA tests; ARGS goes to python -m benchmarks.gpu
	HF_HUB_OFFLINE=1 $(BIN)/python -m benchmarks.gpu $(ARGS)
	HF_HUB_OFFLINE=1 $(BIN)/pytest tests/model/runtime/test_cuda.py

$(BIN)/uv:
	$(if $(PYTHON),,$(error Python 3.11, 3.12 or 3.13 is needed. Name one with: make PYTHON=/path/to/python3))
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock uv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/uv
	@echo "Installing into .venv. The first time, PyTorch is a download of about 3 GB on Linux."
	@$(UV) pip install --quiet --python $(BIN)/python --constraint requirements.lock --editable ".[dev]"
	@touch $@
