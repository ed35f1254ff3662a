# The linters, over the source and the tests. Each file is a target, so that they run in parallel.
C_FILES := $(shell find mic_agent events_knc host kernels packaging tests -name '*.[ch]' -o -name '*.cpp')
SHELL_FILES := .ci/run tests/run tests/run_file tests/fuzz/run \
	$(addprefix tests/remote/,login rsh coi_daemon offloading) \
	$(shell find packaging tests -name '*.bats' -o -name '*.bash' -o -name '*.sh')
PYTHON_FILES := $(shell find tests -name '*.py')

TIDY := $(addprefix tidy/,$(filter %.c,$(C_FILES)))
TIDY_FLAGS = $(HOST_FLAGS)
tidy/mic_agent/%: TIDY_FLAGS = $(AGENT_FLAGS)
tidy/tests/agents/%: TIDY_FLAGS = $(AGENT_FLAGS) -DDISGUISE=CARD
tidy/tests/binaries/%: TIDY_FLAGS = $(FIXTURE_FLAGS)
tidy/kernels/%: TIDY_FLAGS = $(KERNEL_FLAGS)

.PHONY: linters lint-format lint-layers lint-scripts lint-vector-forms $(TIDY)
linters: lint-format lint-layers lint-scripts lint-vector-forms $(TIDY)

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	awk -f tests/layers.awk docs/internals.md $(filter-out tests/%,$(C_FILES))

lint-scripts:
	shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)
	$(if $(PYTHON_FILES),flake8 --max-line-length 100 $(PYTHON_FILES))

# The analyser's own budget for a function is five times this, and most of the linters' time.
ANALYSER_NODES ?= 45000

# clang-tidy counts aloud the warnings that it hides in system headers.
RUN_TIDY = output=$$(clang-tidy --quiet $1 -- $2 -Xclang -analyzer-config \
	-Xclang max-nodes=$(ANALYSER_NODES) 2>&1) || { echo "$$output"; false; }

$(TIDY): tidy/%:
	@$(call RUN_TIDY,$*,$(TIDY_FLAGS))

lint-vector-forms:
	@$(call RUN_TIDY,$(KERNEL_LOOPS),$(KERNEL_FLAGS) $(KERNEL_AVX2_FLAGS))
	@$(call RUN_TIDY,$(KERNEL_LOOPS),$(KERNEL_FLAGS) $(KERNEL_AVX512_FLAGS))
