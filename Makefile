# A thin front for CMake. Every target sets up the tools that it needs: see docs/development.md.

JOBS ?= $(shell nproc)
RUN := scripts/run.sh build
# One more than the cores, since tests also wait for servers.
PYTEST := $(RUN) python -m pytest -n $$(($(JOBS) + 1)) $(PYTEST_ARGS)

.PHONY: stage install uninstall package test-package
.PHONY: all sanitized test test-release test-sanitized test-threads soak fuzz interop demo bench
.PHONY: test-console lint format clean

all:
	@scripts/build.sh build silt libsilt

sanitized:
	@scripts/build.sh build/asan silt libsilt

# Under sudo the checkout's owner builds, with the environments and files that are already there.
AS_OWNER = $(if $(filter $(SUDO_USER),$(shell stat -c %U .)),runuser -u $(SUDO_USER) --)

stage:
	@$(AS_OWNER) scripts/build.sh build silt libsilt
	@$(AS_OWNER) $(RUN) python -m tools.package

# These two take PREFIX (default /usr/local) and DESTDIR.
install: stage
	@scripts/install.sh

uninstall:
	@scripts/install.sh --remove

package: stage
	@$(AS_OWNER) scripts/package.sh

# `make test` and CI run a share of the repeats: those with older releases, and under sanitizers.
test: SHARE := --older-every 4
test: SANITIZED_SHARE := --every 12 -k 'not hdfs'
test: test-release test-sanitized

test-release:
	@scripts/build.sh build silt libsilt unit_tests
	$(RUN) ctest --test-dir build --output-on-failure --parallel $(JOBS)
	$(PYTEST) $(SHARE) tests/e2e tests/reliability

test-sanitized:
	@scripts/build.sh build/asan silt libsilt unit_tests
	$(RUN) ctest --test-dir build/asan --output-on-failure --parallel $(JOBS)
	SILT_BIN=$(CURDIR)/build/asan/bin/silt $(PYTEST) $(SHARE) $(SANITIZED_SHARE) tests/e2e

test-threads:
	@scripts/build.sh build/tsan silt libsilt unit_tests
	SILT_BIN=$(CURDIR)/build/tsan/bin/silt SILT_SERVERS=8.4 $(PYTEST) @tests/threads/selection.txt

# It builds a clone, from the objects that building this checkout leaves in ccache. They count
# only under the same locale settings, which Python must therefore leave alone.
test-package: all
	PYTHONCOERCECLOCALE=0 $(RUN) python -m pytest $(PYTEST_ARGS) tests/package

test-console: all
	$(RUN) python -m pytest $(PYTEST_ARGS) tests/console

soak: test-threads
	@scripts/build.sh build silt libsilt unit_tests
	$(PYTEST) --thorough -rP tests/reliability

fuzz:
	@scripts/fuzz.sh

interop:
	@scripts/build.sh build silt libsilt feed_table
	$(PYTEST) tests/interop

demo: all
	@$(RUN) python -m tools.demo

bench:
	@scripts/build.sh build silt bench_programs
	@$(RUN) python -m tools.bench $(BENCH_ARGS)

lint:
	@scripts/lint.sh

format:
	@scripts/lint.sh --fix

clean:
	rm -rf build
