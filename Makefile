BIN := .venv/bin
UV := $(shell command -v uv || echo .tools/bin/uv)
READY := .venv/.ready
FORGE := .venv/.forge
JS := .ci/javascript
# Without bytecode, each test worker spends seconds on compiling what the last run compiled.
unexport PYTHONDONTWRITEBYTECODE

.DEFAULT_GOAL := help
.PHONY: help install forge try run test quick test-model chaos lint format bench lock

help: ## list these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-11s %s\n", $$1, $$2}' Makefile

install: $(READY) ## install into .venv; every other command does so too

forge: $(FORGE) ## install also what `granite-floor forge` needs

# Status 1 says that cases failed, which is what a first try is meant to show.
try: $(READY) ## test the example plugin on a small real model; needs no model server
	$(BIN)/granite-floor test examples/plugin --model hf:ibm-granite/granite-4.0-350m || [ $$? = 1 ]

run: $(READY) ## start the server; ARGS="--port 8000" passes flags
	@exec $(BIN)/granite-floor serve $(ARGS)

# A file's tests share a server, so they stay together. Many of them wait, so a core can take two.
test: $(FORGE) ## run the tests, on real PostgreSQL, NATS, npm and Chromium
	$(BIN)/pytest --numprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

quick: $(FORGE) ## run only the tests that start no server
	$(BIN)/pytest --numprocesses 2 --dist loadfile -q --quick $(ARGS)

test-model: $(FORGE) ## fetch a small real model and run every suite against it
	$(BIN)/pytest -m model tests/model $(ARGS)

chaos: $(READY) ## inject random faults for MINUTES (default 5); SEED repeats a run
	$(BIN)/python -m tests.faults.chaos --minutes $(or $(MINUTES),5) $(if $(SEED),--seed $(SEED))

lint: $(FORGE) $(JS)/node_modules/.package-lock.json ## check style, types and imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(JS)/node_modules/.bin/eslint --config $(JS)/eslint.config.js .
	$(JS)/node_modules/.bin/tsc --project $(JS)/untyped.json
	$(JS)/node_modules/.bin/tsc --project $(JS) --checkJs

format: $(READY) ## fix style
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: $(FORGE) ## measure speed and memory beside the peers; ARGS picks benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

# The locks pin versions and hashes but no index, so they work behind any mirror.
COMPILE = $(UV) pip compile --quiet --universal --generate-hashes --python-version 3.11 \
	--custom-compile-command "make lock" --no-annotate pyproject.toml
lock: | $(UV) ## pin dependencies after editing pyproject.toml
	$(COMPILE) --group dev -o requirements.lock
	echo torch | $(COMPILE) --extra forge --group bench --excludes - -c requirements.lock -o forge.lock

$(READY): pyproject.toml requirements.lock | $(UV)
	$(UV) venv --quiet --allow-existing --python ">=3.11" .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode --require-hashes -r requirements.lock
	$(UV) pip install --quiet --python .venv --no-deps --editable .
	@touch $@

# torch is in no lock: each machine has its own build of it, which pip's settings choose.
$(FORGE): forge.lock $(READY)
	$(UV) pip install --quiet --python .venv --compile-bytecode --require-hashes --no-deps -r forge.lock
	$(UV) tool run --quiet pip --python .venv install --quiet torch==2.13.0
	@touch $@

$(JS)/node_modules/.package-lock.json: $(JS)/package-lock.json
	cd $(JS) && npm ci --silent --ignore-scripts

# Debian's python3 comes without pip or venv; uv's own installer needs neither.
.tools/bin/uv:
	python3 -m venv .tools && .tools/bin/pip install --quiet uv \
		|| curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL=.tools/bin sh
