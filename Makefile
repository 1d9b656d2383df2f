# The Python that .python-version names. Without it, the default one, which must be newer.
PINNED := python$(shell cat .python-version)
PYTHON ?= $(shell $(PINNED) -c '' 2>/dev/null && echo $(PINNED) || echo python3)
# pyenv refuses to start any Python beside a .python-version that it does not have.
OUTSIDE := cd / && $(PYTHON)
BIN := .venv/bin
READY := .venv/.installed

.PHONY: all setup test test-slow lint bench pictures clean

all: $(READY)
	@$(BIN)/eigenflow run config.yaml $(if $(CORES),--cores $(CORES))

setup: $(READY)

$(READY): pyproject.toml requirements.txt .python-version
	@$(OUTSIDE) -c 'import sys; sys.exit(None if sys.version_info >= (3, 14) else "eigenflow needs Python 3.14 or later: try make PYTHON=/path/to/python3.14")'
	$(OUTSIDE) -m venv --clear "$(CURDIR)/.venv"
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	$(BIN)/python -m compileall -q src
	touch $@

test: $(READY)
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile -m "not slow"

test-slow: $(READY)
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/mypy
	$(BIN)/mypy --disable-error-code name-defined workflow/scripts
	EIGENFLOW_OFFLINE=1 $(BIN)/snakemake --lint

bench: $(READY)
	$(BIN)/python -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet dask-ml prince pyarrow scanpy
	PEERS_PYTHON="$(CURDIR)/.venv/peers/bin/python" $(BIN)/python -m benchmarks $(SECTIONS)

pictures: all
	$(BIN)/python docs/pictures/make_pictures.py

clean: $(READY)
	$(BIN)/eigenflow clean
