PYTHON ?= $(shell for name in python3 python3.11 python3.12 python3.13 python3.14; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
PORT ?= 8000

.PHONY: install run test test-lower-bounds lint benchmark lock

install: .venv/installed

.venv/installed: pyproject.toml client/pyproject.toml requirements.lock
	@test -n "$(PYTHON)" || { echo "wsdweb needs Python 3.11 or later. Name yours: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.lock -e . -e client
	touch $@

run: install
	exec $(BIN)/wsdweb serve --port $(PORT)

# A file's tests stay in one process, as they share fixtures. tests/conftest.py orders the files.
test: install
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

# A short run that uses every dependency, each at the oldest release that pyproject.toml allows.
OLDEST := .venv/oldest
test-lower-bounds:
	$(PYTHON) -m venv --clear $(OLDEST)
	$(PYTHON) tests/lower_bounds.py > $(OLDEST)/pins.txt
	$(OLDEST)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --only-binary :all: \
		-r $(OLDEST)/pins.txt -e . -e client flask-cors "moto[s3]" pytest pytest-django
	$(OLDEST)/bin/pytest tests/corpora/formats tests/corpora/text tests/ensemble/classifiers tests/ensemble/encoders \
		tests/client/test_connection.py tests/client/test_frames.py \
		tests/frontend/test_pages.py tests/wsdweb/test_broker.py tests/wsdweb/test_several_machines.py \
		-k "not test_public_counts"
	WSDWEB_DATA_DIR=$(OLDEST)/state $(OLDEST)/bin/wsdweb spectacular --validate --fail-on-warn --file /dev/null

# The settings make their data folder on import; checks get one of their own.
lint: export WSDWEB_DATA_DIR := $(CURDIR)/.mypy_cache/state
lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/wsdweb makemigrations --check --dry-run
	$(BIN)/wsdweb spectacular --validate --fail-on-warn --file /dev/null

benchmark: install
	$(BIN)/python -m benchmarks.accuracy

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 pyproject.toml --group dev --no-annotate \
		--custom-compile-command "make lock" -o requirements.lock
