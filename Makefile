PYTHON ?= python3
ENGINE ?= docker
PLATFORM ?= linux/amd64
VERSION = $(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' bin/regunits/__init__.py)
IMAGE ?= localhost/regunits:$(VERSION)
TEST_PACKAGES = bubblewrap chromium default-jdk-headless git maven r-bioc-edger samtools subread
LOCK = uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: demo install test quick lint benchmark tools packages compiler generate lock image sif

demo: install  ## Simulate a small study and analyse it
	.venv/bin/regunits demo

install: .venv/installed  ## Install regunits and its locked dependencies in .venv

test: tools  ## Run every test; ARGS go to pytest
	.venv/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

quick: .venv/installed-dev  ## Run the tests that tests/quick.py marks, in under a minute
	PYTHONPATH=tests .venv/bin/pytest -p quick -m quick --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

benchmark: tools .tools/macs3/installed  ## Time everything beside its peers; AREAS picks some
	scripts/get_packages.sh chromhmm python3-deeptools r-cran-randomforest time
	.venv/bin/python -m benchmarks $(AREAS)

generate: install  ## Rewrite what follows from the options and steps
	.venv/bin/python scripts/generate.py

lock:  ## Lock the dependencies of pyproject.toml again; needs uv
	$(LOCK) pyproject.toml -o containers/requirements.txt
	$(LOCK) --group dev -c containers/requirements.txt -o tests/requirements.txt

image:  ## Build the image with Docker, or with ENGINE=podman, for PLATFORM
	$(ENGINE) build $(if $(PLATFORM),--platform $(PLATFORM)) $(BUILD_ARGS) --tag $(IMAGE) containers

sif: image  ## Convert the image for Apptainer and Singularity
	$(ENGINE) save --output containers/image.tar $(IMAGE)
	$$(command -v apptainer || echo singularity) build --force $(SIF_ARGS) containers/regunits.sif docker-archive:containers/image.tar
	rm containers/image.tar

tools: packages .venv/installed-dev .tools/nextflow/installed .tools/multiqc/installed .tools/nf-core/installed

packages:
	scripts/get_packages.sh $(TEST_PACKAGES)

compiler:
	scripts/get_packages.sh gcc python3-dev

.venv/installed: containers/requirements.txt
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -r $< --editable .
	touch $@

.venv/installed-dev: tests/requirements.txt .venv/installed
	.venv/bin/python -m pip install --quiet -r $<
	touch $@

.tools/nextflow/installed: scripts/get_nextflow.sh | packages
	$< $(@D)
	touch $@

# Their dependencies clash with ours and with each other's, so each has its own environment.
.tools/multiqc/installed: TOOL = multiqc==1.35
.tools/nf-core/installed: TOOL = nf-core==4.2.1
.tools/macs3/installed: | compiler
.tools/macs3/installed: TOOL = macs3==3.0.4
.tools/multiqc/installed .tools/nf-core/installed .tools/macs3/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile $(TOOL)
	touch $@
