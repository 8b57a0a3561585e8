# Every target sets up .venv by itself from a bare python3.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
K8S ?= 1.34
PYTEST ?= $(BIN)/pytest
# Many tests start a new interpreter, which should not compile everything again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow coverage test-real test-lowest test-examples lint mutants bench

# Compiling would take half of the time, and most of what is installed is never imported.
$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt -e '.[dev,real]'
	touch $@

demo: $(READY)
	$(BIN)/kvtest run examples/guest.yaml examples/migration.yaml

test: $(READY)
	$(PYTEST) -n auto --dist worksteal -m 'not slow' $(ARGS)

test-slow: $(READY)
	$(PYTEST) -n auto --dist worksteal -m slow $(ARGS)

# `make test`, measured. pytest-cov would start after pytest has imported our plugin, and so miss those lines.
coverage: $(READY)
	$(BIN)/coverage erase
	$(MAKE) test PYTEST='$(BIN)/coverage run -m pytest'
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report --include='controllers/*' --fail-under=95
	$(BIN)/coverage report --include='kvtest/fakes/apiserver/kinds/*' --fail-under=92
	$(BIN)/coverage report --format=total

# Every test that uses `cluster`, and those of the real back ends themselves.
test-real: $(READY)
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt pytest-kind
	$(BIN)/kvtest setup --k8s $(K8S)
	$(BIN)/pytest -n auto --dist worksteal --kvtest-backend=apiserver --kvtest-k8s=$(K8S) -m 'kvtest_cluster or real_server' $(ARGS)

test-lowest: $(READY)
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt uv
	PATH="$(CURDIR)/$(BIN):$$PATH" .ci/lowest

# The example projects, against the built wheel. BACKENDS=fake leaves out the real server.
test-examples: $(READY)
	rm -rf dist
	$(BIN)/python -m build --quiet --wheel
	$(if $(filter apiserver,$(or $(BACKENDS),apiserver)),$(BIN)/kvtest setup --k8s $(K8S))
	PYTHON=$(PYTHON) examples/check.sh dist/kvtest-*.whl --kvtest-k8s=$(K8S) $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy tests/typing/usage.py
	@# Without that variable, pyright asks PyPI for its newest version.
	PYRIGHT_PYTHON_IGNORE_WARNINGS=1 $(BIN)/pyright --project tests/typing --pythonpath $(BIN)/python
	$(BIN)/lint-imports --no-logo

mutants: $(READY)
	$(BIN)/python -m tests.mutants.hunt $(ARGS)

bench: $(READY)
	$(BIN)/kvtest setup --k8s $(K8S)
	$(BIN)/python -m benchmarks $(ARGS)
