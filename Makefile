# Every target sets up .venv by itself from a bare python3.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: test lint

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev,real]'
	touch $@

test: $(READY)
	$(BIN)/pytest -n auto $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
