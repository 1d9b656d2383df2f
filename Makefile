PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: all setup test test-slow lint bench pictures clean

all: $(READY)
	@$(BIN)/eigenflow run config.yaml $(if $(CORES),--cores $(CORES))

setup: $(READY)

$(READY): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "eigenflow needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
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
	$(BIN)/mypy workflow/scripts workflow/launching
	EIGENFLOW_OFFLINE=1 $(BIN)/snakemake --lint

bench: $(READY)
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable '.[bench]'
	$(BIN)/python -m benchmarks $(SECTIONS)

pictures: all
	$(BIN)/python docs/pictures/make_pictures.py

clean: $(READY)
	$(BIN)/eigenflow clean
