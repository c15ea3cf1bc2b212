VERSION := $(shell cat .python-version)
BIN := .venv/bin
IS_VERSION := -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2>/dev/null
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
NO_TOKEN := $(BIN)/python -c 'from bot.config import load_config; print(not load_config().discord_token)' 2>/dev/null

# The tests start the bot some 150 times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint bench

# The bot if there is a DISCORD_TOKEN, and otherwise the demo.
run: .venv/demo
	@if [ "$$($(NO_TOKEN))" = True ]; then exec $(BIN)/tenfoot demo; else exec $(BIN)/tenfoot run; fi

test: .venv/dev
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(TESTS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev
	$(BIN)/python -m tests.benchmarks $(PARTS)

.venv/demo .venv/dev: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(INSTALL) '.[$(@F)]'
	@touch $@

# Rebuild a .venv that another version of Python made. `make PYTHON=...` names an interpreter to try first.
ifeq ($(shell $(BIN)/python $(IS_VERSION) && echo current),)
.PHONY: .venv/pyvenv.cfg
endif

.venv/pyvenv.cfg:
	@for python in $(PYTHON) python$(VERSION) python3 python; do \
		if $$python $(IS_VERSION); then exec $$python -m venv --clear .venv; fi; \
	done; \
	if command -v uv >/dev/null; then exec uv venv --clear --seed --python $(VERSION) .venv; fi; \
	echo "Tenfoot needs Python $(VERSION): install it from python.org, or install uv, then run make again." >&2; \
	exit 1
