# make fuzz runs each harness for a few seconds; FUZZ_SECONDS=600 runs each for that long instead.
FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZERS := $(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/%_fuzz)
FUZZ_MAKE = $(IN_PARALLEL) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=1 \
	CFLAGS='-O1 -gline-tables-only -w $$(FUZZ_COVERAGE)'

# Counting the turns of blame's loops would take most of the time. They stay sanitized.
# The depth of the stack, like the addresses of a PIE, would differ from run to run.
FUZZ_COVERAGE = $(if $(findstring /host/blame/,$@),,-fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth \
	-include tests/fuzz/unwatched.h)

FUZZ_RUNS = 20000
fuzz/gathers fuzz/perf_data fuzz/table: FUZZ_RUNS = 1000
fuzz/capture fuzz/elf fuzz/stream: FUZZ_RUNS = 500
FUZZ_LENGTH = $(if $(FUZZ_SECONDS),-1 -max_total_time=$(FUZZ_SECONDS) -use_cmp=1 -use_memmem=1,$(FUZZ_RUNS))

$(BUILD)/tests/fuzz/matrix_market_fuzz: $(BUILD)/obj/kernels/matrix_market.o
$(patsubst %,$(BUILD)/tests/fuzz/%_fuzz,capture elf perf_data stream): $(BUILD)/obj/tests/fuzz/mutator.o
$(BUILD)/tests/fuzz/stream_fuzz: FUZZ_WRAPS := remote_connect output_create
$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/tests/fuzz/harness.o $(HOST_ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) -fsanitize=fuzzer -no-pie $(filter %.o,$^) $(HOST_ARCHIVE) $(HOST_LIBS) -o $@ \
		$(foreach name,file_map madvise g_rand_new g_async_queue_timeout_pop $(FUZZ_WRAPS),-Xlinker --wrap=$(name))

TEST_TOOLS += $(BUILD)/tests/fuzz/make_seed

$(BUILD)/corpus: tests/fuzz/seeds.sh tests/fuzz/stream_commands.inc $(PRODUCTS) \
	$(addprefix $(BUILD)/tests/,fuzz/make_seed tools/stand_in \
		$(addprefix binaries/,spmv.mic knc knc-indices indices))
	$< $(BUILD) || { rm -rf $@; false; }

.PHONY: fuzz fuzzers fuzz-programs $(FUZZ_NAMES:%=fuzz/%)
fuzz-programs: $(FUZZERS)

fuzzers:
	@+$(FUZZ_MAKE) fuzz-programs

fuzz: fuzzers | $(filter deps,$(MAKECMDGOALS))
	@+$(IN_PARALLEL) --keep-going $(FUZZ_NAMES:%=fuzz/%)

$(FUZZ_NAMES:%=fuzz/%): fuzz/%: $(BUILD)/corpus
	@tests/fuzz/run $(BUILD) $* $(FUZZ_LENGTH)
