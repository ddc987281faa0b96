PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
VENV ?= .venv
BIN := $(VENV)/bin
DOCS_VENV ?= .venv-docs

.PHONY: serve test quick lint docs read pins

serve: $(VENV)/installed
	exec $(BIN)/pdlab serve --host $(HOST) --port $(PORT)

# Three processes keep two cores busy, since many tests wait for a server or a deadline.
test: $(VENV)/installed-dev
	$(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder

# For the time between two edits: no browser, server, language model or long simulation.
QUICK := readers lab regression files rules players test_docstrings.py test_manual.py \
	$(addprefix report/test_,between.py cooperation.py figures.py statistics.py) \
	$(addprefix sfem/test_,estimates.py what_is_scored.py) \
	$(addprefix studies/test_,play.py signals_and_chat.py tournament.py)
quick: $(VENV)/installed-dev
	$(BIN)/python -m pytest -n 2 -q -m "not slow" $(addprefix tests/,$(QUICK))

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a site, in site/. A broken link or a page outside the navigation fails it.
docs: $(DOCS_VENV)/installed
	$(DOCS_VENV)/bin/mkdocs build

read: $(DOCS_VENV)/installed
	$(DOCS_VENV)/bin/mkdocs serve --dev-addr 127.0.0.1:8001

# Pins the dependencies of pyproject.toml for every platform and supported Python. Needs uv.
pins:
	uv pip compile --quiet pyproject.toml --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.txt
	sed -i '1i # oTree-may-not-overwrite-this-file\n# The dependencies in pyproject.toml, pinned by: make pins' requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13) and \
		"pdlab needs Python 3.11 to 3.13. Name one like this: make serve PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

$(VENV)/installed-dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt -e ".[dev,dask]"
	touch $(VENV)/installed $@

$(DOCS_VENV)/installed: docs/requirements.txt
	$(PYTHON) -m venv $(DOCS_VENV)
	$(DOCS_VENV)/bin/python -m pip install --quiet -r docs/requirements.txt
	touch $@
