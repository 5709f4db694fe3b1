PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-consumers

demo: .venv/installed
	$(BIN)/keepsight demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

test-consumers: .venv/consumers/installed
	.venv/consumers/bin/pytest tests/formats/test_consumers.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv/consumers/installed: pyproject.toml
	$(PYTHON) -m venv .venv/consumers
	.venv/consumers/bin/python -m pip install --quiet --editable ".[consumers]"
	touch $@
