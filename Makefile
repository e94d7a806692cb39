PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint build clean

demo: build
	$(BIN)/planner solve erratic-vacuum

test: build
	$(BIN)/pytest -q $(PYTEST_ARGS)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

# A compiled module hides its source, so an edited kernel must be rebuilt before it runs.
build: $(VENV)/installed
	@echo "Compiling the kernels that have changed (a minute or two, the first time)"
	@$(BIN)/python setup.py --quiet build_ext --inplace
	@$(BIN)/python -m compileall -q planner domains

$(VENV)/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet "setuptools>=77"
	PLANNER_COMPILE=no $(BIN)/pip install --quiet --no-build-isolation --editable ".[dev]"
	touch $@

clean:
	rm -rf build *.egg-info $(VENV)/installed
	find planner domains -name '*.so' -delete
