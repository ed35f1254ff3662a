# make            the tool, its agents and the kernels, under $(BUILD)
# make deps       installs the Debian packages that the goals after it need; alone, all of them
# make demo       profiles a sparse product of 244 threads, on the model of the card
# make test       runs every test; with SANITIZE=1 and another BUILD, under ASan and UBSan
# make test-244   records 244 threads in an emulated machine with as many CPUs
# make fuzz       runs each fuzzer for a few seconds
# make bench      times it beside perf, in about a quarter of an hour
# make lint       runs the linters
# make install    copies all of it below PREFIX, and DESTDIR; make uninstall takes it away
# make deb        packs it for Debian; make portable, for any Linux; make dist, as source
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wno-missing-field-initializers -Wvla -Wwrite-strings -Wpointer-arith $(if $(WERROR),-Werror)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I.
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)

include mic_agent/agent.mk
include host/host.mk
include kernels/kernels.mk
include kernels/card/card.mk
include packaging/packaging.mk
include tests/tests.mk
include tests/lint.mk

BUILD_PACKAGES := gcc g++ binutils pkg-config libglib2.0-dev libhwloc-dev libpfm4-dev libzydis-dev \
	libdw-dev libelf-dev libzstd-dev libxxhash-dev libsmartcols-dev libjansson-dev libcsv-dev \
	libmuparser-dev libdeflate-dev valgrind scdoc dpkg-dev
TEST_PACKAGES := libcmocka-dev bats jq procps tmux gfortran clang libomp-dev dwz linux-perf \
	libclang-rt-dev clang-format clang-tidy shellcheck python3 flake8 qemu-user \
	libwrap0 openssh-client dropbear-bin busybox-static openmpi-bin qemu-system-x86 \
	libnss-wrapper strace tcsh git groff-base chromium nodejs $(if $(shell command -v npm),,npm)
BUILD_GOALS := deps all demo install deb portable dist
PACKAGES := $(BUILD_PACKAGES) \
	$(if $(filter-out $(BUILD_GOALS),$(MAKECMDGOALS))$(if $(filter-out deps,$(MAKECMDGOALS)),,yes),$(TEST_PACKAGES))

AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)
IN_PARALLEL = $(MAKE) --silent $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all deps demo test lint clean
all: $(PRODUCTS)

deps:
	@if dpkg-query -W -f '$${db:Status-Status}\n' $(PACKAGES) 2>&1 | grep -qvx installed; then \
		$(AS_ROOT) apt-get update && $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y --no-install-recommends --no-upgrade $(PACKAGES); \
	fi

demo test lint: | $(filter deps,$(MAKECMDGOALS))

demo:
	@+$(IN_PARALLEL) all
	$(BUILD)/bin/micprof record --on model -o $(BUILD)/demo.data -- \
		$(BUILD)/bin/micprof-kernel spmv --threads 244 --imbalance 4 --repeat 3
	$(BUILD)/bin/micprof heatmap $(BUILD)/demo.data
	$(BUILD)/bin/micprof report $(BUILD)/demo.data -o $(BUILD)/demo.html
	@echo "Open $(BUILD)/demo.html in a browser."

test:
	@+$(IN_PARALLEL) test-programs
	@tests/run $(BUILD) $(MORE_TESTS)

lint:
	@+$(IN_PARALLEL) --keep-going linters

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -type f -name '*.d' 2>/dev/null)
