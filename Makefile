# Each target does its own set-up, in .venv. They need Python 3.11 or later, and nothing else.
PYTHON ?= python3
SERVER ?= elasticsearch-9
BIN := .venv/bin

.PHONY: help demo test lint server clean

help:
	@echo 'make demo [URL=...]        index real MEDLINE, train, evaluate and explain'
	@echo 'make test [ARGS=...]       run the tests; ARGS go to pytest'
	@echo 'make lint                  run ruff, mypy and import-linter'
	@echo 'make server [SERVER=...]   install a search server, and start it on port 9200:'
	@echo '                           elasticsearch-9 or -8, opensearch-3 or -2'
	@echo 'make clean                 remove .venv, .demo and .servers'

demo: .venv/installed
	@$(BIN)/python demo/medline.py $(if $(URL),--url '$(URL)')

test: .venv/installed-test
	$(BIN)/python -m tests.support.servers any -- $(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

server: .venv/installed
	$(BIN)/python -m tests.support.servers $(SERVER) --port 9200 --heap 2g

clean:
	rm -rf .venv .demo .servers

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "labelkin needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@ .venv/installed
