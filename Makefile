PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint pictures bench bench-full stress

$(READY): pyproject.toml .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --upgrade "pip>=26.3"
	$(BIN)/python -m pip install --quiet --editable ".[all]" --group dev
	touch $@

demo: $(READY)
	mkdir -p build
	$(BIN)/python -c "from sklearn.datasets import load_wine; load_wine(as_frame=True).frame.to_csv('build/wine.csv')"
	$(BIN)/fastclust select-k build/wine.csv --report build/wine.html

# Idle BLAS and OpenMP threads would spin on the cores that other test processes need.
test: $(READY)
	OPENBLAS_THREAD_TIMEOUT=4 OMP_WAIT_POLICY=passive $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pictures: $(READY)
	cd docs && MPLBACKEND=agg ../$(BIN)/python -m doctest examples.md choosing-k.md

bench: $(READY)
	$(BIN)/python -m bench

bench-full: $(READY)
	$(BIN)/python -m pip install --quiet --group peers
	$(BIN)/python -m bench --full

stress: $(READY)
	$(BIN)/python -m tests.stress random 10000
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m tests.stress random 10000
	$(BIN)/python -m tests.stress threads 10000
	$(BIN)/python -m tests.stress estimates 200
	$(BIN)/python -m tests.stress huge
