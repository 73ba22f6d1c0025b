# Needs only Python 3.11 or newer. Each target makes the environment that it runs in.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
REFERENCES := @octokit/graphql-schema@16.0.0 @octokit/openapi@24.0.0 \
	@octokit/webhooks-examples@7.6.1 emulate@0.12.2 @linear/sdk@104.2.0 axe-core@4.14.1
PEERS := probot@14.3.2 @octokit/webhooks-examples@7.6.1
CLIENTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 droid@0.215.0
NPM_INSTALL := npm install --save-exact --ignore-scripts --no-audit --no-fund

.PHONY: demo picture test clients bench soak fuzz lint format docs references clean

demo: .venv/.run
	@$(BIN)/wakeline demo

picture: .venv/.run
	$(BIN)/python -m bot.demo.picture > docs/demo.svg

test: .venv/.dev
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

# The real coding agents, against a scripted model. Needs Linux, npm, gh and iproute2.
clients: .venv/.dev .cache/clients/.installed
	$(BIN)/python -m tests.clients $(ARGS)

# Needs Linux, npm, wrk and nats-server. ARGS names measures: make bench ARGS=webhooks
bench: .venv/.dev .cache/peers/.installed
	@$(BIN)/python -m tests.bench $(ARGS)

soak: .venv/.dev
	$(BIN)/python -m tests.soak $(ARGS)

fuzz: .venv/.fuzz
	$(BIN)/python -m tests.fuzz $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

docs: .venv/.dev
	$(BIN)/python -m tests.docs.reference
	$(BIN)/wakeline policy schema > docs/wakeline.schema.json

# GitHub's and Linear's published schemas and payloads, and axe for the inbox's tests. Needs npm.
references:
	$(NPM_INSTALL) --prefix .cache/references $(REFERENCES)

clean:
	rm -rf .venv .cache dist

.cache/clients/.installed: Makefile
	$(NPM_INSTALL) --prefix .cache/clients $(CLIENTS)
	@touch $@

.cache/peers/.installed: Makefile
	$(NPM_INSTALL) --prefix .cache/peers $(PEERS)
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/.run

.venv/.fuzz: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[fuzz]'
	@touch $@
