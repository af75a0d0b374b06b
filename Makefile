PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal
BIOME := npx --yes @biomejs/biome@2.6.12
# The folder with the lists that the project may not carry: see docs/model-files.md.
DATA ?= ../shared/data

.PHONY: run site gpt2 test test-quick lint format bench models animation translations

run: .venv/.run
	$(BIN)/microgpt-talk $(ARGS)

site: .venv/.run
	$(BIN)/microgpt-talk export site build/site $(ARGS)
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory build/site 8001

gpt2: .venv/.run
	$(INSTALL) -e '.[gpt2]'
	$(BIN)/microgpt-talk download gpt2

test: .venv/.dev
	$(BIN)/python tests/install_chromium.py
	$(PYTEST) $(ARGS)

test-quick: .venv/.dev
	$(PYTEST) -m "not slow" $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIOME) ci static

format: .venv/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIOME) check --write static

# PyTorch and transformers are baselines only, and transformers needs an older tokenizers than ours.
.venv-peers/.ready:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet torch==2.13.0 transformers==5.27.1
	touch $@

PEERS ?= .venv-peers/.ready
bench: .venv/.dev $(PEERS)
	PEERS_PYTHON=$(if $(PEERS),.venv-peers/bin/python) $(BIN)/python -m benchmarks $(ARGS)

models: .venv/.dev
	rm -rf build/models && mkdir -p build/models
	$(BIN)/microgpt-talk train --recipe talk --out build/models/talk.safetensors
	$(BIN)/microgpt-talk train $(DATA)/names.txt --recipe gist --out build/models/gist.safetensors
	$(BIN)/microgpt-talk train $(DATA)/names.txt --recipe gist-early --out build/models/gist-early.safetensors
	$(BIN)/microgpt-talk train --recipe jin-yong --out build/models/jin-yong.safetensors
	$(BIN)/python -m microgpt.lists.traditional
	$(BIN)/microgpt-talk train --recipe jin-yong-hant --out build/models/jin-yong-hant.safetensors
	$(BIN)/microgpt-talk train $(DATA)/tinyshakespeare.txt --recipe tiny-gpt --out build/models/tiny-gpt.safetensors
	mv build/models/* microgpt/store/shipped/
	$(BIN)/python -m microgpt_talk.slides.extras.train_edits

# TAG starts a new language: see docs/languages.md.
translations: .venv/.run
	$(BIN)/python -m microgpt_talk.languages.extraction $(TAG)

# For the README.
animation: .venv/.dev
	$(INSTALL) pillow
	$(BIN)/python -m docs.animate

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	touch $@

.venv/.run: pyproject.toml constraints.txt | .venv/.created
	$(INSTALL) -e .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | .venv/.created
	$(INSTALL) -e '.[dev]'
	touch $@ .venv/.run
