# Each target makes its own virtual environment, and needs only Python 3.11+ and make.
PYTHON ?= python3
# Most of what is installed is never imported. So pip compiles nothing, and Python keeps the bytecode of what it imports.
INSTALL = -m pip install -q --no-compile
unexport PYTHONDONTWRITEBYTECODE
# Each process takes whole files, in the order of their names. By default, files of a few slow tests would come last.
PYTEST = -m pytest -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: report app test lint lab notebooks bench wheel oldest

report: .venv-report/ready
	.venv-report/bin/probkit report $(STUDY)

app: .venv-app/ready
	.venv-app/bin/probkit app $(STUDY)

test: .venv-test/ready
	.venv-test/bin/python $(PYTEST)

lint: .venv-lint/ready
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	.venv-lint/bin/mypy
	.venv-lint/bin/lint-imports

lab: .venv-notebooks/ready
	.venv-notebooks/bin/jupyter lab notebooks

# Run the notebooks and store their outputs, so that they read well without being run.
notebooks: .venv-test/ready
	.venv-test/bin/python -m tests.support.notebooks

bench: .venv-test/ready
	.venv-test/bin/python -m benchmarks

wheel:
	PYTHON=$(PYTHON) bash .ci/installs

# The tests, on the oldest version of each dependency that pyproject.toml allows.
oldest:
	$(PYTHON) -m venv --clear .venv-oldest
	.venv-oldest/bin/python $(INSTALL) -e ".[test]" $$($(PYTHON) .ci/oldest.py)
	.venv-oldest/bin/python $(PYTEST)

.venv-%/ready: pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python $(INSTALL) -e ".$(if $(filter report,$*),,[$*])"
	touch $@

# uv installs these in a quarter of pip's time. It knows nothing of pip's settings, such as a mirror, so pip stands by.
.venv-test/ready .venv-lint/ready: .venv-%/ready: pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/python $(INSTALL) uv
	.venv-$*/bin/python -m uv pip install -q -e ".[$*]" || .venv-$*/bin/python $(INSTALL) -e ".[$*]"
	touch $@
